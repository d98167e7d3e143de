// The module system of a base bundle for Node. Node's own loader keeps the cache, the parents and
// the children, and handles cycles and errors; this only teaches it to run bundled files, and
// commonjs-lookup.js to find them.
'use strict';

/**
 * @typedef {number | string} NodeId
 * @typedef {object} Arrival What a bundle says of itself. Shipped bases read it: a stored format.
 * @property {string} output The bundle's folder, from the workspace's.
 * @property {string} main The path of its last entry.
 * @property {boolean} isArgument Whether that entry looks for its own file in `process.argv`.
 * @property {Record<string, boolean>} esModules By path: whether Node would run it as one too.
 * @property {() => void} [followed] A base's. It throws unless a bundle follows in the same script.
 * @property {Record<string, NodeId>} routes Where package.json files lead from these paths.
 * @property {string[]} closed The paths that a package's `exports` refuses.
 * @typedef {object} BundledFile
 * @property {string} filename
 * @property {string} key In `require.cache`: the filename, until another version of it arrives.
 * @property {string} folder That of the bundle which brought it.
 * @property {'native' | 'compiled' | undefined} esModule "compiled" when it is one only to Babel.
 * @property {(module: any) => void} run
 */

const {process} = global;
const Module = process.getBuiltinModule('module');
const fs = process.getBuiltinModule('fs');
const path = process.getBuiltinModule('path');
const types = process.getBuiltinModule('util/types');

// The same as in commonjs/walk.py.
const HOST = 'require:';

/** @type {Map<NodeId, BundledFile>} */
const modules = new Map();
/** @type {Map<string, BundledFile>} By key. Bases share it, as they share `require.cache`. */
const files = (Module[Symbol.for('jsbuild.files')] ??= new Map());
/** @type {Map<string, NodeId | null>} Null for a closed path. */
const routes = new Map();
/** @type {WeakMap<object, object>} */
const namespaces = new WeakMap();
/** @type {Array<(id: NodeId) => void>} */
const segments = [];
/** What the workspace's folder is on this machine. */
let root = '';
/** The bundle that is being loaded. `module` is the parent of an entry that is not the main one. */
let arriving = {folder: '', main: '', module: null, esModules: /** @type {Arrival['esModules']} */ ({})};
/** @type {object | undefined} */
let mainModule;

/** What a factory passes to `require` in the place of a literal. No computed value is one. */
class Reference {
  /** @param {NodeId} id */
  constructor(id) {
    this.id = id;
  }
}

/** The name of the script that called `arrive`. */
function callingScript() {
  const {Error} = global;
  const {prepareStackTrace, stackTraceLimit} = Error;
  Error.prepareStackTrace = (/** @type {unknown} */ _, /** @type {unknown} */ sites) => sites;
  Error.stackTraceLimit = 1;
  /** @type {any} */
  const holder = {};
  Error.captureStackTrace(holder, arrive);
  const name = holder.stack[0]?.getScriptNameOrSourceURL() ?? '';
  Object.assign(Error, {prepareStackTrace, stackTraceLimit});
  return asPath(name);
}

/** @param {any} name */
function asPath(name) {
  const isUrl = typeof name === 'string' && name.startsWith('file://');
  return isUrl ? process.getBuiltinModule('url').fileURLToPath(name) : name;
}

/**
 * Each bundle calls this before it defines a module.
 * @param {Arrival} bundle
 */
function arrive(bundle) {
  const script = callingScript();
  const file = fs.existsSync(script) ? path.resolve(script) : '';
  const output = path.sep + path.normalize(bundle.output);
  if (!root) {
    const near = file ? path.dirname(file) : process.cwd();
    const workspace = near.endsWith(output) ? near.slice(0, -output.length) + path.sep : near;
    root = fs.realpathSync(process.env.JSBUILD_ROOT || workspace);
  }
  // An ES module is no `mainModule`. After `-e`, the first argument is no program.
  const named = process._eval === undefined && process.argv[1];
  const programs = ['[stdin]', '[eval]', process.mainModule?.filename, named];
  const isMain = !bundle.followed || (programs.includes(script) && throws(bundle.followed));
  arriving = {
    folder: file ? path.dirname(file) : path.join(root, output),
    main: isMain ? path.join(root, bundle.main) : '',
    module: Object.assign(new Module(file || script), {filename: file || null}),
    esModules: bundle.esModules,
  };
  // Otherwise it stays the file that Node started, which `cluster` starts again.
  if (isMain && bundle.isArgument) process.argv[1] = arriving.main;
  for (const route of bundle.closed) routes.set(path.join(root, route), null);
  for (const route in bundle.routes) routes.set(path.join(root, route), bundle.routes[route]);
}

/** @param {() => void} action */
function throws(action) {
  try {
    action();
    return false;
  } catch {
    return true;
  }
}

/**
 * @param {Function} factory
 * @param {NodeId} id
 * @param {NodeId[]} dependencies
 * @param {string} [name] Its path in the workspace.
 */
function define(factory, id, dependencies = [], name = String(id)) {
  if (modules.has(id)) return;
  const filename = path.join(root, name);
  const older = files.get(filename);
  if (older) {
    // Those who hold the older version's id keep their instance.
    older.key = `${filename}?${files.size}`;
    files.set(older.key, older);
    if (filename in Module._cache) Module._cache[older.key] = Module._cache[filename];
    delete Module._cache[filename];
  }
  /** @param {any} module */
  const run = module => {
    if (module === process.mainModule) mainModule = module;
    const require = requireFor(module, file.esModule === 'native');
    const importAll = (/** @type {unknown} */ request) => namespaceOf(require(request));
    const importDefault = (/** @type {unknown} */ request) => importAll(request).default;
    const references = dependencies.map(dependency => new Reference(dependency));
    const {exports} = module;
    const metro = [global, require, importDefault, importAll, module, exports, references];
    factory.call(exports, ...metro, filename, path.dirname(filename));
  };
  /** @type {BundledFile} */
  const file = {filename, key: filename, folder: arriving.folder, run, esModule: undefined};
  if (Object.hasOwn(arriving.esModules, name)) file.esModule = arriving.esModules[name] ? 'native' : 'compiled';
  modules.set(id, file);
  files.set(filename, file);
}

/**
 * What to ask Node's loader for.
 * @param {NodeId} id
 */
function requestOf(id) {
  if (typeof id === 'string' && id.startsWith(HOST)) return id.slice(HOST.length);
  if (!modules.has(id)) segments.forEach(defineModule => defineModule(id));
  const file = modules.get(id);
  if (file) return file.key;
  throw Object.assign(new Error(`Requiring unknown module "${id}".`), {code: 'MODULE_NOT_FOUND'});
}

/**
 * @param {any} module
 * @param {boolean} isNative
 */
function requireFor(module, isNative) {
  const plain = (/** @type {unknown} */ request) =>
    request instanceof Reference ? requestOf(request.id) : asPath(request);
  const host = () => Module.createRequire(module.filename).resolve;
  /**
   * @param {unknown} request
   * @param {unknown} [isRequire] With a Reference: the source has `require`, and not `import`.
   */
  const require = (request, isRequire = undefined) => {
    const value = module.require(plain(request));
    if (request instanceof Reference && !isRequire) {
      const isWhole = isNative && !modules.get(request.id)?.esModule && value?.__esModule;
      return isWhole ? wrapped(value) : value;
    }
    return hasRequireExport(value) ? value['module.exports'] : value;
  };
  require.resolve = Object.assign(
    (/** @type {unknown} */ request, /** @type {unknown} */ options) =>
      host()(plain(request), options),
    {paths: (/** @type {unknown} */ request) => host().paths(request)},
  );
  // A base's modules run before the program's entry exists.
  let main = mainModule;
  Object.defineProperty(require, 'main', {
    enumerable: true,
    configurable: true,
    get: () => main ?? process.mainModule,
    set(value) {
      main = value;
    },
  });
  require.extensions = Module._extensions;
  require.cache = Module._cache;
  return require;
}

/**
 * Whether an ES module says what `require` gives for it. Programs must not notice the question.
 * @param {any} value
 */
function hasRequireExport(value) {
  if (typeof value !== 'object' || value === null || types.isProxy(value)) return false;
  return Object.hasOwn(value, 'module.exports') && Object.hasOwn(value, '__esModule');
}

/** @param {any} value */
function namespaceOf(value) {
  if (value?.__esModule) return value;
  if (Object(value) !== value) return {default: value};
  return wrapped(value);
}

/**
 * The namespace that Node gives a CommonJS module.
 * @param {any} value
 */
function wrapped(value) {
  if (!namespaces.has(value)) {
    namespaces.set(value, Object.defineProperty({...value, default: value}, '__esModule', {value: true}));
  }
  return namespaces.get(value);
}

const loadFromDisk = Module.prototype.load;
/**
 * @this {any}
 * @param {string} key
 */
Module.prototype.load = function (key) {
  const file = files.get(key);
  if (!file) {
    warnOfSecondCopy(key);
    return loadFromDisk.call(this, key);
  }
  this.filename = file.filename;
  this.paths = Module._nodeModulePaths(path.dirname(file.filename));
  file.run(this);
  this.loaded = true;
};

let hasWarned = false;
/** @param {string} filename */
function warnOfSecondCopy(filename) {
  const at = filename.indexOf(`${path.sep}node_modules${path.sep}`);
  if (hasWarned || at < 0 || !files.has(path.join(root, filename.slice(at)))) return;
  hasWarned = true;
  const cure = `To share the bundled one, set JSBUILD_ROOT to ${filename.slice(0, at)}`;
  process.emitWarning(`${filename} is a second copy of a bundled module. ${cure}`);
}

/** @param {NodeId} id */
function loadEntry(id) {
  const request = requestOf(id);
  const isMain = modules.get(id)?.filename === arriving.main;
  return Module._load(request, isMain ? null : arriving.module, isMain);
}

loadEntry.arrive = arrive;
loadEntry.bundled = {modules, files, routes, root: () => root};

/**
 * The copy of an addon, or of a folder of them, beside the bundle that brought a module.
 * commonjs/addons.py makes the copies.
 * @param {any} module
 * @param {string} original
 */
loadEntry.copyOf = (module, original) => {
  const names = path.relative(root, original).split(path.sep);
  const inner = names.map((/** @type {string} */ name) =>
    name === 'node_modules' || name === '..' ? `_${name}_` : name,
  );
  const folder = files.get(module.filename)?.folder ?? root;
  // A bundle that is piped in has no folder of its own, and may lie in the root.
  const copies = [folder, root].map(place => path.join(place, 'assets', ...inner));
  return [...copies, original].find(fs.existsSync) ?? copies[0];
};

// The load guard's view. Deleting a module lets its id be defined and run afresh.
loadEntry.getModules = () => ({
  has: (/** @type {NodeId} */ id) => modules.has(id),
  delete(/** @type {NodeId} */ id) {
    const file = modules.get(id);
    if (file) delete Module._cache[file.key];
    return modules.delete(id);
  },
});

global.__r = loadEntry;
global.__d = define;
global.__c = () => [...modules.keys()].forEach(loadEntry.getModules().delete);
/**
 * @param {number} segment
 * @param {(id: NodeId) => void} defineModule
 */
global.__registerSegment = (segment, defineModule) => (segments[segment] = defineModule);

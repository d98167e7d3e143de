// Teaches Node's loader to find bundled files, whether or not they are on disk. Computed requires,
// and files that it loads from disk, therefore share each module's one instance with the bundles.
'use strict';

const Module = global.process.getBuiltinModule('module');
const path = global.process.getBuiltinModule('path');
// commonjs.js documents these.
const {modules, files, routes, root} = global.__r.bundled;

const EXTENSIONS = ['.js', '.json', '.node', '.jsx', '.ts', '.tsx'];
const SUFFIXES = ['', ...EXTENSIONS, ...EXTENSIONS.map(extension => `${path.sep}index${extension}`)];

/**
 * The key of the bundled file that a computed request means, found without the disk.
 * @param {string} request
 * @param {string[]} folders
 */
function findBundled(request, folders) {
  const isFolder = /(?:^|[\\/])\.{0,2}$/.test(request);
  for (const folder of folders) {
    const wanted = path.resolve(folder, request);
    const route = routes.get(wanted);
    if (route === null) {
      const error = new Error(`Package subpath '${request}' is not defined by "exports"`);
      throw Object.assign(error, {code: 'ERR_PACKAGE_PATH_NOT_EXPORTED'});
    }
    if (route !== undefined) return modules.get(route)?.filename;
    const suffixes = SUFFIXES.filter(suffix => !isFolder || suffix.startsWith(path.sep));
    const suffix = suffixes.find(suffix => files.has(wanted + suffix));
    if (suffix !== undefined) return wanted + suffix;
  }
  return undefined;
}

const resolveOnDisk = Module._resolveFilename;
/**
 * @this {unknown}
 * @param {string} request
 * @param {any} parent
 * @param {any[]} rest Whether it is the main module, and the options of `require.resolve`.
 */
Module._resolveFilename = function (request, parent, ...rest) {
  if (files.has(request)) return request;
  const isPath = path.isAbsolute(request) || /^\.\.?(?:[\\/]|$)/.test(request);
  const bundled = () => {
    const starts = rest[1]?.paths ?? [parent?.filename ? path.dirname(parent.filename) : '.'];
    return findBundled(request, isPath ? starts : starts.flatMap(Module._nodeModulePaths));
  };
  let found;
  try {
    found = resolveOnDisk.call(this, request, parent, ...rest);
  } catch (error) {
    found = /** @type {any} */ (error).code === 'MODULE_NOT_FOUND' && bundled();
    if (!found) throw error;
  }
  // A package that is installed above the root is farther away than a bundled one.
  const isNearest = isPath || Module.isBuiltin(found) || found.startsWith(path.join(root(), path.sep));
  return isNearest ? found : (bundled() ?? found);
};

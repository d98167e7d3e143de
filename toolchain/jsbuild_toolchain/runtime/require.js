// The module system of a base bundle. Its globals and factory arguments are Metro's, so that
// native loaders, React Native and bundles that Metro built all work with it.
'use strict';

/**
 * @typedef {number | string} Id
 * @typedef {object} ModuleRecord
 * @property {Function | undefined} factory Dropped once it has run.
 * @property {Array<Id | null> | undefined} dependencyMap
 * @property {{exports: any, id?: Id, hot?: object}} publicModule
 * @property {boolean} isInitialized True from the moment the factory starts, for cycles.
 * @property {boolean} hasError
 * @property {unknown} error
 * @property {object | undefined} namespace
 * @property {string | undefined} verboseName
 */

/** @type {Map<Id, ModuleRecord>} */
let modules = new Map();
/** @type {Map<number, (id: Id) => void>} */
const segments = new Map();
/** @type {Map<Id, number>} */
const segmentOf = new Map();
let guarded = false;

/**
 * @param {Function} factory
 * @param {Id} id
 * @param {Array<Id | null>} [dependencyMap]
 * @param {string} [verboseName]
 */
function define(factory, id, dependencyMap, verboseName) {
  if (modules.has(id)) return;
  modules.set(id, {
    factory,
    dependencyMap,
    publicModule: {exports: {}},
    isInitialized: false,
    hasError: false,
    error: undefined,
    namespace: undefined,
    verboseName,
  });
}

/** @param {Id | null} id Null for an optional dependency that was not found. */
function load(id) {
  if (id === null) throw new Error('Cannot find module');
  const record = modules.get(id);
  if (record !== undefined && record.isInitialized) return record.publicModule.exports;
  if (guarded || !global.ErrorUtils) return run(id, record);
  guarded = true;
  try {
    return run(id, record);
  } catch (error) {
    global.ErrorUtils.reportFatalError(error);
  } finally {
    guarded = false;
  }
}

/**
 * Asks a registered segment, then the host, for a module that is not defined yet.
 * @param {Id} id
 */
function fetchModule(id) {
  segments.get(segmentOf.get(id) ?? 0)?.(id);
  if (!modules.has(id) && global.nativeRequire) {
    const {localId, segmentId} = load.unpackModuleId(Number(id));
    global.nativeRequire(localId, segmentId);
  }
  const record = modules.get(id);
  if (record === undefined) throw new Error(`Requiring unknown module "${id}".`);
  return record;
}

/**
 * @param {Id} id
 * @param {ModuleRecord} record
 */
function run(id, record = fetchModule(id)) {
  if (record.hasError) throw record.error;
  const {factory, dependencyMap, publicModule} = record;
  publicModule.id = id;
  if (__DEV__) publicModule.hot = {accept() {}, dispose() {}};
  record.isInitialized = true;
  try {
    factory?.(global, load, importDefault, importAll, publicModule, publicModule.exports, dependencyMap);
  } catch (error) {
    record.isInitialized = false;
    record.hasError = true;
    record.error = error;
    throw error;
  }
  record.factory = record.dependencyMap = undefined;
  return publicModule.exports;
}

/** @param {Id} id */
function importDefault(id) {
  const value = load(id);
  return value && value.__esModule ? value.default : value;
}

/** @param {Id} id */
function importAll(id) {
  const value = load(id);
  if (value && value.__esModule) return value;
  const record = /** @type {ModuleRecord} */ (modules.get(id));
  return (record.namespace ??= Object.assign({}, value, {default: value}));
}

load.importDefault = importDefault;
load.importAll = importAll;
load.getModules = () => modules;
load.unpackModuleId = (/** @type {number} */ id) => ({segmentId: id >>> 16, localId: id & 0xffff});
load.packModuleId = (/** @type {{segmentId: number, localId: number}} */ parts) =>
  (parts.segmentId << 16) + parts.localId;

if (__DEV__) {
  // React Native's development tools expect these.
  Object.assign(load, {Systrace: {beginEvent() {}, endEvent() {}}});
  global.$RefreshReg$ ??= () => {};
  global.$RefreshSig$ ??= () => (/** @type {unknown} */ type) => type;
}

global.__r = load;
global.__d = define;
global.__c = () => (modules = new Map());
/**
 * @param {number} segment
 * @param {(id: Id) => void} defineModule
 * @param {Id[]} [ids]
 */
global.__registerSegment = (segment, defineModule, ids) => {
  segments.set(segment, defineModule);
  ids?.forEach(id => segmentOf.has(id) || segmentOf.set(id, segment));
};

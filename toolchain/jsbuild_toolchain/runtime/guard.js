// The load guard. Each bundle announces itself here before it defines a module.
// Apps on phones hold this code and later bundles call it: `Announcement` is a stored format.
// Of the module system it needs `__r`, `__r.getModules()` with `has` and `delete`, and a `__d`
// that keeps the very list of dependencies that it is given.
'use strict';

/**
 * @typedef {number | string} ModuleId
 * @typedef {object} Announcement
 * @property {number} v The version of this format.
 * @property {string} label
 * @property {string} kind Platform, mode and id scheme.
 * @property {string} [entry] Bundles with one label or one entry are builds of the same bundle.
 * @property {Array<[ModuleId, string?]>} [needs] The ids and names of modules from its bases.
 * @property {Record<string, string>} [versions] What it shares by name: a package's key with its
 *   version, or a file's path with a digest.
 * @property {Record<string, string>} [folders] Where its singletons lie, when ids depend on that.
 * @property {string[]} [singletons] The packages of which a base allows no further copy.
 * @property {string[]} [copies] The packages of which it has a copy of its own.
 * @property {Array<number | string>} [modules] Pairs of a count and the version of that many
 *   modules: "" for a singleton's, "=" where the id covers the code, or else a digest.
 * @property {Record<string, string[]>} [assets] By folder: 8 digits of the hash, and the name.
 * @property {ModuleId} [images] React Native's resolveAssetSource.
 * @typedef {{bundle: Announcement, keys: ModuleId[]}} Loaded
 * @typedef {Array<ModuleId | null>} Dependencies
 */

const load = global.__r;
/** @type {Loaded[]} The latest build of each bundle. */
let loaded = [];
/** @type {Map<string, Announcement>} The first bundle to bring each key of `versions`. */
const owners = new Map();
/** @type {Map<ModuleId, unknown>} The version that came first, and so has a path id for its key. */
const firstVersions = new Map();
/** @type {Map<ModuleId, ModuleId>} The keys that the global `__r` takes ids to mean. */
const current = new Map();
/** @type {Map<string, string>} */
const assetFolders = new Map();

/**
 * The same rule as in release/versions.py.
 * @param {string} present
 * @param {string} builtWith
 */
function isCompatible(present, builtWith) {
  if (!present || !builtWith || present === builtWith) return true;
  const release = /^(\d+)\.(\d+)\.\d+(?:\+.*)?$/;
  const ours = release.exec(present);
  const theirs = release.exec(builtWith);
  if (!ours || !theirs || ours[1] !== theirs[1]) return false;
  return ours[1] === '0' ? ours[2] === theirs[2] && ours[2] !== '0' : +ours[2] >= +theirs[2];
}

/**
 * Why a bundle cannot be loaded now.
 * @param {Announcement} bundle
 */
function conflicts(bundle) {
  if (bundle.v !== 1) return ['it is from a newer jsbuild than its base'];
  const kind = loaded[0]?.bundle.kind ?? bundle.kind;
  if (kind !== bundle.kind) return [`it is built for "${bundle.kind}", and its base for "${kind}"`];
  const found = [];
  for (const key in bundle.versions) {
    const owner = owners.get(key);
    if (!owner?.versions) continue;
    const name = key.replace(/^npm:/, '');
    const present = owner.versions[key];
    const wanted = bundle.versions[key];
    const folder = bundle.folders?.[key];
    if (!isCompatible(present, wanted)) {
      found.push(
        name === key
          ? `${owner.label} has loaded another version of ${name}`
          : `it is built with ${name} ${wanted}, but ${owner.label} has ${present}`,
      );
    } else if (folder && folder !== (owner.folders?.[key] ?? folder)) {
      found.push(`it has a second copy of ${name}, beside that of ${owner.label}`);
    }
  }
  bundle.copies?.forEach(name => {
    const owner = owners.get(`npm:${name}`);
    if (owner?.singletons?.includes(name)) {
      found.push(`it has a second copy of ${name}, beside that of ${owner.label}`);
    }
  });
  const modules = load.getModules();
  bundle.needs?.forEach(need => {
    if (!modules.has(need[0])) found.push(`the base lacks ${need[1] ?? need[0]}`);
  });
  return found;
}

/** @param {Announcement} bundle */
function announce(bundle) {
  const found = conflicts(bundle);
  if (found.length) throw new Error(`Cannot load ${bundle.label}: ${found.join('; ')}`);
  for (const key in bundle.versions) if (!owners.has(key)) owners.set(key, bundle);
  bundle.needs?.forEach(need => current.delete(need[0]));
  const before = loaded;
  /** @type {Loaded} */
  const record = {bundle, keys: []};
  loaded = before
    .filter(({bundle: other}) => !other.modules || !isSameBundle(bundle, other))
    .concat(record);
  if (bundle.modules) receive(bundle.modules, record.keys, before);
}

/**
 * @param {Announcement} one
 * @param {Announcement} other
 */
function isSameBundle(one, other) {
  return one.label === other.label || (one.entry !== undefined && one.entry === other.entry);
}

/**
 * Stands in for `__d` until a business bundle's last module, and makes room for each.
 * @param {Array<number | string>} runs
 * @param {ModuleId[]} keys Gets the key under which each module is defined.
 * @param {Loaded[]} before
 */
function receive(runs, keys, before) {
  const define = global.__d;
  const modules = load.getModules();
  /** @type {Map<ModuleId | null, ModuleId>} */
  const renamed = new Map();
  /** @type {Dependencies[]} */
  const imports = [];
  /** @type {Set<ModuleId> | undefined} */
  let inUse;
  let next = 0;
  let left = 0;
  let version = '';
  let isDigest = false;

  /** @param {ModuleId} id One that is defined already. */
  function keyFor(id) {
    const key = isDigest && firstVersions.get(id) !== version ? `${id}#${version}` : id;
    if (key !== id) renamed.set(id, key);
    if (isDigest) current.set(id, key);
    // What only a replaced build had must run again. It stayed defined until now, as that
    // build's screens could still require it.
    inUse ??= new Set(before.flatMap(other => other.keys));
    if (!inUse.has(key)) modules.delete(key);
    return key;
  }

  /** @type {(factory: Function, id: ModuleId, dependencies: Dependencies, name?: string) => void} */
  global.__d = (factory, id, dependencies, name) => {
    if (left === 0) {
      left = Number(runs[next++]);
      version = String(runs[next++]);
      isDigest = version !== '' && version !== '=';
    }
    let key = id;
    if (version !== '' && modules.has(id)) key = keyFor(id);
    else if (isDigest) firstVersions.set(id, version);
    keys.push(key);
    imports.push(dependencies);
    define(factory, key, dependencies, name);
    if (--left > 0 || next < runs.length) return;
    global.__d = define;
    if (renamed.size === 0) return;
    imports.forEach(ids => ids.forEach((used, at) => (ids[at] = renamed.get(used) ?? used)));
    global.__r = loadCurrent;
  };
}

const loadCurrent = Object.assign((/** @type {ModuleId} */ id) => load(current.get(id) ?? id), load);

/**
 * A source transformer for React Native: finds an asset in the folder of a bundle that has it.
 * @param {any} resolver
 */
function resolveAsset(resolver) {
  const {httpServerLocation, hash, name} = resolver.asset;
  for (let at = loaded.length - 1; at >= 0; at--) {
    const {label, assets} = loaded[at].bundle;
    const folder = assetFolders.get(label);
    if (folder && assets?.[httpServerLocation]?.includes(String(hash).slice(0, 8) + name)) {
      const near = new resolver.constructor(null, folder, resolver.asset);
      const isAndroid = loaded[0].bundle.kind.startsWith('android');
      return isAndroid ? near.drawableFolderInBundle() : near.scaledAssetURLNearBundle();
    }
  }
  return null;
}

/**
 * Says where a bundle's `assets` folder is on this device.
 * @param {string} label
 * @param {string | null} folder A path or a URL. Null for the app package.
 */
announce.setAssetFolder = (label, folder) => {
  const images = loaded.find(({bundle}) => bundle.images)?.bundle.images;
  if (images === undefined) throw new Error('setAssetFolder needs a base that has React Native');
  if (assetFolders.size === 0) load.importDefault(images).addCustomSourceTransformer(resolveAsset);
  const url = folder && (folder.includes('://') ? folder : `file://${folder}`).replace(/\/?$/, '/');
  assetFolders.set(label, url ?? '');
};

global.__jsbuild = announce;

// Loads Rollup plugins, and makes Rolldown treat them as Rollup would.
"use strict";

const { pathToFileURL } = require("node:url");
const { record } = require("../project.cjs");
const { loadRolldown } = require("./rolldown.cjs");
const { Watchdog } = require("./watchdog.cjs");

/** @typedef {{name: string, file: string, options: string | null, timeout: number}} PluginRequest */

const HOOKS = `options buildStart resolveId resolveDynamicImport load transform moduleParsed buildEnd
  outputOptions renderStart banner footer intro outro renderChunk augmentChunkHash resolveFileUrl
  generateBundle writeBundle renderError closeBundle onLog`.split(/\s+/);
// Rolldown reads CommonJS by itself, and lacks the Rollup internals that this plugin needs.
const BUILT_IN = "commonjs";
// The parts of a hook's `this` through which it names an input.
const RECORDED = {
  fs: require("node:fs/promises"),
  addWatchFile: (/** @type {string} */ file) => record("read", file),
};

/** @param {any} value */
const isPlugin = (value) => typeof value === "object" && ["name", ...HOOKS].some((key) => key in value);

/**
 * The default export, or else the only function. To `import`, CommonJS exports are a default.
 * @param {any} exported
 * @returns {unknown}
 */
function mainExport(exported) {
  if (typeof exported !== "object" || !exported || Array.isArray(exported)) return exported;
  if (exported.default && exported.default !== exported) return mainExport(exported.default);
  if (isPlugin(exported) || exported.then) return exported;
  const functions = Object.values(exported).filter((value) => typeof value === "function");
  return functions.length === 1 ? functions[0] : undefined;
}

/**
 * What a plugin's module exports, called if it is a function.
 * @param {PluginRequest} request
 */
async function instantiate({ name, file, options }) {
  let made;
  try {
    const exported = mainExport(await import(pathToFileURL(file).href));
    const given = options === null ? [] : [JSON.parse(options)];
    made = await (typeof exported === "function" ? exported(...given) : exported);
  } catch (error) {
    throw new Error(`plugin ${name} does not load: ${error}`, { cause: error });
  }
  const plugins = (await Promise.all([made].flat(Infinity))).flat(Infinity).filter(Boolean);
  if (made === undefined || !plugins.every(isPlugin)) {
    throw new Error(`${name} is no Rollup plugin: its default export, or its only function, must be or return one`);
  }
  return plugins;
}

/**
 * @param {any} plugin
 * @param {PluginRequest} request
 * @param {Watchdog} watchdog
 */
function watched(plugin, { name, timeout }, watchdog) {
  const copy = { ...plugin, name: plugin.name ?? name };
  const shown = copy.name === name ? name : `${copy.name} (${name})`;
  for (const hook of HOOKS) {
    const handler = plugin[hook]?.handler ?? plugin[hook];
    if (typeof handler !== "function") continue;
    /** @type {(this: any, ...parameters: unknown[]) => unknown} */
    const wrapper = function (...parameters) {
      // Rollup has no such module.
      if (hook === "transform" && parameters[1] === loadRolldown().RUNTIME_MODULE_ID) return null;
      if (this?.addWatchFile) Object.assign(this, RECORDED);
      const call = () => handler.apply(this, parameters);
      return watchdog.run(`the ${hook} hook of plugin ${shown}`, timeout, call);
    };
    copy[hook] = plugin[hook].handler ? { ...plugin[hook], handler: wrapper } : wrapper;
  }
  return copy;
}

/** Rolldown goes by a file's ending even after a plugin has turned the file into JavaScript. */
function javaScriptAfterPlugins() {
  /** @type {Map<string, string>} */
  const before = new Map();
  const filter = { id: /\.(?:json|txt)$/ };
  /** @type {(code: string, id: string) => object | null} */
  const after = (code, id) => {
    const isModule = /^\s*export\b|\bexport\s+default\b|\bmodule\.exports\b/m.test(code);
    if (id.endsWith(".json")) {
      try {
        JSON.parse(code);
        return null;
      } catch {
        // It is JavaScript, or Rolldown will say what is wrong.
      }
    }
    return isModule || code !== before.get(id) ? { code, map: null, moduleType: "js" } : null;
  };
  /** @type {(code: string, id: string) => void} */
  const note = (code, id) => void before.set(id, code);
  return [
    { name: "jsbuild", transform: { filter, order: "pre", handler: note } },
    { name: "jsbuild", transform: { filter, order: "post", handler: after } },
  ];
}

/**
 * @param {PluginRequest[]} requests
 * @param {(message: string) => void} fail Ends the build.
 */
async function loadPlugins(requests, fail) {
  const watchdog = new Watchdog(fail);
  process.on("uncaughtException", (error) => fail(`a plugin threw outside its hooks: ${error}`));
  const plugins = [];
  for (const request of requests) {
    const what = `loading plugin ${request.name}`;
    for (const plugin of await watchdog.run(what, request.timeout, () => instantiate(request))) {
      if (plugin.name !== BUILT_IN) plugins.push(watched(plugin, request, watchdog));
    }
  }
  return [...plugins, ...javaScriptAfterPlugins()];
}

module.exports = { loadPlugins };

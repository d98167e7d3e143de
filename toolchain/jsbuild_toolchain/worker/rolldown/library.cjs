// Bundles a library. Python resolves and reads for it, so one build takes several turns: each
// reply holds either the questions that Rolldown is waiting on, or how the build ended.
"use strict";

const path = require("node:path");
const { describe, describeAll, loadRolldown, rolldown } = require("./rolldown.cjs");

/** @import {PluginRequest} from "./plugins.cjs" */

/**
 * @typedef {object} Settings Paths are absolute.
 * @property {string} root
 * @property {string} folder The package's.
 * @property {string} entry
 * @property {string} out Where to write.
 * @property {string} published Where the outputs will be found.
 * @property {[format: string, file: string][]} outputs
 * @property {string[]} external
 * @property {Record<string, string>} addons
 * @property {object} transform
 * @property {PluginRequest[]} plugins
 *
 * @typedef {[kind: "source" | "asset" | "builtin" | "missing", file: string, effects: boolean]} Answer
 */

/** @type {Map<string, Answer>} */
const answers = new Map();
/** @type {Map<string, string | null>} */
const texts = new Map();
/** @type {{questions: unknown[], paths: string[], waiters: (() => void)[]}} */
let wanted = { questions: [], paths: [], waiters: [] };
/** @type {(reply: object) => void} Ends the turn. */
let reply = () => {};
/** @type {(() => Promise<object>) | undefined} */
let unstarted;

/** @type {(specifier: string, folder: string, isImport: boolean) => string} */
const keyOf = (specifier, folder, isImport) => `${isImport} ${folder}\0${specifier}`;

/**
 * Waits for the next turn. All that is asked before the event loop comes round goes together.
 * @param {unknown[]} list
 * @param {unknown} item
 * @returns {Promise<void>}
 */
function ask(list, item) {
  list.push(item);
  if (wanted.waiters.length === 0) {
    setImmediate(() => reply({ questions: wanted.questions, paths: wanted.paths }));
  }
  return new Promise((resolve) => wanted.waiters.push(resolve));
}

/** @param {string[]} external */
function externalTest(external) {
  const patterns = external.map((text) => {
    const [, source, flags] = /^\/(.+)\/([a-z]*)$/s.exec(text) ?? [];
    try {
      return source && new RegExp(source, flags.replace(/[gy]/g, ""));
    } catch (error) {
      throw new Error(`external: ${/** @type {Error} */ (error).message}`, { cause: error });
    }
  });
  return (/** @type {string} */ id) =>
    external.some((name, at) =>
      patterns[at] ? patterns[at].test(id) : id === name || id.startsWith(`${name}/`),
    );
}

/**
 * @param {Settings} settings
 * @param {(id: string) => boolean} isExternal
 */
function feed({ root, folder, entry }, isExternal) {
  /** @type {(specifier: string, answer: Answer) => object | null} */
  const resolved = (specifier, [kind, file, moduleSideEffects]) => {
    if (kind === "missing") return null;
    const isPackage = !/^[./]/.test(specifier) && file.includes("/node_modules/");
    if (kind === "builtin" || (isPackage && isExternal(`/${path.relative(root, file)}`))) {
      return { id: specifier, external: true };
    }
    return { id: file, moduleSideEffects: moduleSideEffects && null };
  };
  /** @type {(id: string) => string | null} */
  const loaded = (id) => {
    if (id.endsWith(".node")) throw new Error(`${id} is a native addon: make its package external`);
    const text = texts.get(id);
    if (typeof text === "string") return text;
    if (id.startsWith("\0")) return null;
    throw new Error(`no plugin loads ${id}, and it is not a file of the workspace`);
  };
  return {
    name: "jsbuild",
    /** @type {(specifier: string, importer: string | undefined, more: {kind: string}) => unknown} */
    resolveId(specifier, importer, { kind }) {
      if (specifier === entry && !importer) return entry;
      if (specifier.startsWith("\0")) return null;
      if (importer && isExternal(specifier)) return { id: specifier, external: true };
      const origin = importer?.startsWith("/") ? importer : `${folder}/BUILD.yaml`;
      const isImport = kind !== "require-call";
      const key = keyOf(specifier, origin.slice(0, origin.lastIndexOf("/")), isImport);
      const known = () => resolved(specifier, /** @type {Answer} */ (answers.get(key)));
      if (answers.has(key)) return known();
      return ask(wanted.questions, [specifier, origin, isImport]).then(known);
    },
    load: (/** @type {string} */ id) =>
      texts.has(id) || id.startsWith("\0") ? loaded(id) : ask(wanted.paths, id).then(() => loaded(id)),
  };
}

/**
 * @param {Settings} settings
 * @param {object[]} plugins
 */
async function build({ folder, entry, out, published, outputs, addons, transform }, plugins) {
  /** @type {object[]} */
  const warnings = [];
  try {
    const bundle = await rolldown({
      input: entry,
      cwd: folder,
      platform: "node",
      plugins,
      transform,
      moduleTypes: { ".js": "jsx" },
      makeAbsoluteExternalsRelative: false,
      checks: {
        circularDependency: true,
        bundlerTimings: false,
        ineffectiveDynamicImport: false,
        largeBarrelModules: false,
        preferBuiltinFeature: false,
      },
      onLog: (/** @type {string} */ level, /** @type {object} */ log) => {
        if (level === "warn") warnings.push(describe(log));
      },
    });
    const write = (/** @type {string[]} */ [format, entryFileNames]) =>
      bundle.write({
        ...Object.fromEntries(Object.entries(addons).filter(([, text]) => text)),
        format,
        dir: out,
        entryFileNames,
        codeSplitting: false,
        strict: format === "cjs" || "auto",
        sourcemap: true,
        sourcemapPathTransform: (/** @type {string} */ source) =>
          path.relative(published, path.resolve(out, source)),
      });
    for (const output of outputs) await write(output);
    await bundle.close();
    return { errors: [], warnings };
  } catch (error) {
    return { errors: describeAll(error), warnings };
  }
}

/** @param {Settings} settings */
async function open(settings) {
  loadRolldown();
  const isExternal = externalTest(settings.external);
  /** @type {object[]} */
  let plugins = [feed(settings, isExternal)];
  if (settings.plugins.length > 0) {
    const { loadPlugins } = require("./plugins.cjs");
    const own = await loadPlugins(settings.plugins, isExternal, (error) => reply({ error }));
    plugins = [...own, ...plugins];
  }
  unstarted = () => build(settings, plugins);
  return { questions: [], paths: [] };
}

/**
 * @param {{settings?: Settings}} request The first has the settings.
 * @param {Buffer} source JSON of Python's answers, in the others.
 * @returns {Promise<object>}
 */
function library({ settings }, source) {
  return new Promise((resolve, reject) => {
    reply = resolve;
    if (settings) return void open(settings).then(resolve, reject);
    const given = JSON.parse(source.toString());
    for (const [specifier, folder, isImport, ...answer] of given.answers) {
      answers.set(keyOf(specifier, folder, isImport), /** @type {Answer} */ (answer));
    }
    for (const [file, text] of Object.entries(given.texts)) texts.set(file, text);
    const { waiters } = wanted;
    wanted = { questions: [], paths: [], waiters: [] };
    for (const wake of waiters) wake();
    unstarted?.().then((ending) => reply(ending));
    unstarted = undefined;
  });
}

module.exports = { library };

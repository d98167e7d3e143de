// Bundles a library. Python resolves and reads for it, so one build takes several turns: each
// reply holds either the questions that Rolldown is waiting on, or how the build ended.
"use strict";

const path = require("node:path");
const { Externals } = require("./externals.cjs");
const { describe, describeAll, loadRolldown, rolldown } = require("./rolldown.cjs");

/** @import {PluginRequest} from "./plugins.cjs" */

/**
 * @typedef {object} Settings Paths are absolute.
 * @property {string} root
 * @property {string} folder The package's.
 * @property {string} entry
 * @property {string} out Where to write.
 * @property {string} published Where the outputs will be found.
 * @property {[format: string, file: string][]} outputs Sorted.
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
/** @type {Map<string, string[]>} Importer, specifier and file, for a workspace's file in another folder. */
const ownImports = new Map();
/** @type {{questions: unknown[], paths: string[], waiters: (() => void)[]}} */
let wanted = { questions: [], paths: [], waiters: [] };
/** @type {(reply: object) => void} Ends the turn. */
let reply = () => {};
/** @type {(rewritten: Record<string, string>) => Promise<object>} */
let start;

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

/**
 * The plugin that stands in for Rolldown's own resolving and reading.
 * @param {Settings} settings
 * @param {Externals} externals
 */
function feed({ root, folder, entry }, externals) {
  /** @type {(id: string) => string | null} */
  const loaded = (id) => {
    if (id.endsWith(".node")) throw new Error(`${id} is a native addon: make its package external`);
    const text = texts.get(id);
    if (typeof text === "string") return text;
    if (id.startsWith("\0")) return externals.load(id);
    throw new Error(`no plugin loads ${id}, and it is not a file of the workspace`);
  };
  return {
    name: "jsbuild",
    /** @type {(specifier: string, importer: string | undefined, more: {kind: string}) => unknown} */
    resolveId(specifier, importer, { kind }) {
      if (specifier === entry && !importer) return entry;
      if (specifier.startsWith("\0")) return null;
      const listed = externals.resolve(specifier, importer, kind);
      if (listed) return listed;
      const origin = importer?.startsWith("/") ? importer : `${folder}/BUILD.yaml`;
      const isImport = kind !== "require-call";
      const key = keyOf(specifier, origin.slice(0, origin.lastIndexOf("/")), isImport);
      const known = () => {
        const [found, file, effects] = /** @type {Answer} */ (answers.get(key));
        if (found === "missing") return null;
        const installed = file.includes("/node_modules/", root.length);
        const isPackage = installed && !/^[./]/.test(specifier);
        if (found === "builtin" || (isPackage && externals.has(file.slice(root.length)))) {
          return externals.keep(specifier, origin, kind);
        }
        if (!installed && path.dirname(file) !== path.dirname(origin)) ownImports.set(`${origin}\0${file}`, [origin, specifier, file]);
        return { id: file, moduleSideEffects: effects && null };
      };
      if (answers.has(key)) return known();
      return ask(wanted.questions, [specifier, origin, isImport]).then(known);
    },
    load: (/** @type {string} */ id) =>
      texts.has(id) || id.startsWith("\0") ? loaded(id) : ask(wanted.paths, id).then(() => loaded(id)),
  };
}

/**
 * @param {Settings} settings
 * @param {string[]} output
 * @param {object} input Rolldown's input options.
 * @returns {Promise<any>} The chunk.
 */
async function write({ folder, out, published, addons }, [format, entryFileNames], input) {
  const bundle = await rolldown({ cwd: folder, makeAbsoluteExternalsRelative: false, ...input });
  const { output } = await bundle.write({
    ...Object.fromEntries(Object.entries(addons).filter(([, text]) => text)),
    format,
    dir: out,
    entryFileNames,
    codeSplitting: false,
    strict: format === "cjs" || "auto",
    generatedCode: { symbols: false },
    sourcemap: true,
    sourcemapPathTransform: (/** @type {string} */ source) =>
      path.relative(published, path.resolve(out, source)),
  });
  await bundle.close();
  return output[0];
}

/**
 * @param {Settings} settings
 * @param {string} format
 * @param {object[]} own The target's plugins.
 * @param {object[]} warnings
 */
function fromSources(settings, format, own, warnings) {
  const externals = new Externals(settings.external, format, texts);
  return {
    input: settings.entry,
    // For Node, Rolldown makes every ES module import `node:module`.
    platform: format === "cjs" ? "node" : "neutral",
    plugins: [settings.plugins.length > 0 && externals.plugin(), ...own, feed(settings, externals)],
    transform: settings.transform,
    moduleTypes: { ".js": "jsx", ".css": "js" },
    checks: {
      circularDependency: true,
      bundlerTimings: false,
      ineffectiveDynamicImport: false,
      largeBarrelModules: false,
      mixedExports: false,
      preferBuiltinFeature: false,
    },
    onLog: (/** @type {string} */ level, /** @type {object} */ log) => {
      if (level === "warn") warnings.push(describe(log));
    },
  };
}

/**
 * An ES module that needs nothing of its host, as the input of its CommonJS form.
 * @param {Settings} settings
 * @param {any} chunk
 */
function fromChunk({ out, published }, chunk) {
  const needsHost = /\bimport\.meta\b|\b__require\b/.test(chunk.code);
  if (!chunk.map || needsHost || chunk.imports.length > 0 || chunk.dynamicImports.length > 0) return undefined;
  const { mappings, names, sourcesContent } = chunk.map;
  const sources = chunk.map.sources.map((/** @type {string} */ s) => path.resolve(published, s));
  const code = chunk.code.replace(/\/\/# sourceMappingURL=.*\n?$/, "");
  const load = () => ({ code, map: { version: 3, mappings, names, sources, sourcesContent } });
  const input = `${out}/${chunk.fileName}`;
  return { input, treeshake: false, logLevel: "silent", plugins: [{ resolveId: () => input, load }] };
}

/**
 * Rolldown builds anew for each format, unless the second can be made from the first.
 * @param {Settings} settings
 * @param {object[]} own
 */
async function build(settings, own) {
  const { outputs, plugins, external, addons } = settings;
  /** @type {object[]} */
  const warnings = [];
  /** @type {(output: string[], input?: object) => Promise<any>} */
  const one = (output, input) =>
    write(settings, output, input ?? fromSources(settings, output[0], own, warnings));
  try {
    // A plugin may keep state, so it sees one build at a time.
    if (plugins.length > 0) for (const output of outputs) await one(output);
    else if (outputs.length > 1 && external.length === 0 && !Object.values(addons).join("")) {
      const [cjs, es] = outputs;
      await one(cjs, fromChunk(settings, await one(es)));
    } else {
      const builds = outputs.map((output) => one(output));
      await Promise.allSettled(builds);
      await Promise.all(builds);
    }
    return { errors: [], warnings, imports: [...ownImports.values()] };
  } catch (error) {
    return { errors: describeAll(error), warnings };
  }
}

/** @param {Settings} settings */
async function open(settings) {
  loadRolldown();
  const own =
    settings.plugins.length > 0
      ? await require("./plugins.cjs").loadPlugins(settings.plugins, (error) => reply({ error }))
      : [];
  start = (rewritten) => {
    /** @type {(code: string, id: string) => object | null} */
    const handler = (_, id) => (id in rewritten ? { code: rewritten[id], map: null } : null);
    const rewriter = { name: "jsbuild", transform: { order: "pre", handler } };
    return build(settings, Object.keys(rewritten).length > 0 ? [rewriter, ...own] : own);
  };
  return {};
}

/**
 * @param {{settings?: Settings}} request The first has the settings.
 * @param {Buffer} source In the others, JSON of Python's answers. Its `start` begins a build, and
 *   holds the texts that replace files' own.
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
    if (given.start) start(given.start).then((ending) => reply(ending));
  });
}

module.exports = { library };

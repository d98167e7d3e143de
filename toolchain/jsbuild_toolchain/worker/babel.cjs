// The app's own Babel, called as Metro calls it. Python decides which files come here.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const expo = require("./expo.cjs");
const { packageLoader } = require("./project.cjs");
const { JS_LINE_BREAK, Lines, SourceError, mapped } = require("./text.cjs");

/** @import {BabelRequest, ConfigRequest, DependencyKind, Node} from "./types" */
/** @typedef {{value: any, options: any, dirname: string, file?: {resolved: string}}} ConfigItem */

const PRESET = "@react-native/babel-preset";
const METRO_EXTENDS = [".babelrc", ".babelrc.js", "babel.config.js"];
const CONFIGS = ["", ".js", ".cjs", ".mjs", ".json", ".cts", ".ts", ".mts"].flatMap((end) => [
  `.babelrc${end}`,
  `babel.config${end}`,
]);
const VARIES_BY_FILE = ["overrides", "test", "include", "exclude", "only", "ignore", "babelrcRoots"];
const ROUTES = [[], ["react-native", "@react-native/community-cli-plugin", "metro"]];

/** @type {NodeJS.Require | undefined} */
let fromBabel;
/** @type {Map<string, ConfigItem>} */
const presetsKeepingImports = new Map();

/** @param {string} project */
function babelLoader(project) {
  return (fromBabel ??= packageLoader("@babel/core", project, ROUTES));
}

/** @param {string} project */
const babel = (project) => babelLoader(project)(".");

/** @param {ConfigRequest} request */
function callerOf(request) {
  return { name: "metro", bundler: "metro", platform: request.target, ...expo.caller(request) };
}

/**
 * The config of one file, with its plugins found but not run. Null if Babel ignores the file.
 * @param {ConfigRequest} request
 */
function loadConfig(request) {
  const { project, file } = request;
  const isBare = request.expo && !CONFIGS.some((name) => fs.existsSync(`${project}/${name}`));
  return babel(project).loadPartialConfigAsync({
    presets: isBare ? [expo.presetPath(project)] : [],
    filename: file,
    cwd: project,
    extends: METRO_EXTENDS.map((name) => `${project}/${name}`).find((f) => fs.existsSync(f)),
    envName: process.env.BABEL_ENV,
    caller: callerOf(request),
    sourceType: "unambiguous",
    showIgnoredFiles: true,
  });
}

/**
 * A plugin's file, from its package's name or else from the project.
 * @param {ConfigItem} item
 * @param {string} project
 */
function fileOf({ value, file }, project) {
  const exports = (/** @type {NodeJS.Module | undefined} */ module) =>
    module?.exports === value || (module?.exports?.__esModule && module.exports.default === value);
  const found = file?.resolved ?? Object.values(require.cache).findLast(exports)?.filename;
  if (!found) return "";
  // Yarn's pnpm linker leaves a package's name out of its path.
  const stored = /^(.*\/node_modules\/\.store\/[^/]+\/package)(\/.*)/.exec(found);
  if (stored) return require(`${stored[1]}/package.json`).name + stored[2];
  const inner = found.split("/node_modules/");
  return inner.length > 1 ? inner[inner.length - 1] : `./${path.relative(project, found)}`;
}

/**
 * Whether a file's path can change its config. Only Babel's own loader knows; if in doubt, yes.
 * @param {ConfigRequest} request
 * @param {Iterable<string>} files
 */
async function variesByFile(request, files) {
  const { project } = request;
  /** @type {(options: any) => boolean} */
  const varies = (options) =>
    VARIES_BY_FILE.some((key) => options[key] !== undefined) ||
    Object.values(options.env ?? {}).some(varies);
  try {
    const load = babelLoader(project);
    const read = load("gensync")(load("./lib/config/files/index.js").loadConfig).async;
    const caller = callerOf(request);
    for (const file of files) {
      const { options } = await read(file, project, process.env.BABEL_ENV, caller);
      if (varies(file.endsWith("/package.json") ? (options.babel ?? {}) : options)) return true;
    }
    return false;
  } catch {
    return true;
  }
}

/**
 * An Expo app's preset, and the plugins within it. They are numbered after the config's own.
 * @param {ConfigRequest} request
 * @param {ConfigItem[]} presets
 */
function unpackExpo(request, presets) {
  const preset = request.expo && presets.find((p) => expo.PRESET.test(fileOf(p, request.project)));
  const within = preset && expo.pluginsWithin(request, preset.options);
  return { preset: within && preset, within: within ?? [] };
}

/** @param {ConfigRequest} request */
async function describeConfig(request) {
  const { project } = request;
  const { options, files, fileHandling } = await loadConfig(request);
  const describe = (/** @type {any} */ item) => ({
    file: typeof item.file === "string" ? item.file : fileOf(item, project),
    // Python looks only at plain values. A path would tie the build to this checkout.
    options: Object.fromEntries(
      Object.entries(item.options ?? {}).map(([key, value]) => {
        const text = typeof value === "function" ? undefined : JSON.stringify(value);
        return [key, text === undefined || /"\//.test(text) ? "…" : value];
      }),
    ),
  });
  const active = (/** @type {ConfigItem[]} */ items) => (fileHandling === "transpile" ? items : []);
  const { preset, within } = unpackExpo(request, active(options.presets));
  return {
    plugins: [...active(options.plugins), ...within].map(describe),
    presets: active(options.presets).flatMap((item) => (item === preset ? [] : describe(item))),
    hasExpo: Boolean(preset),
    settings: ["assumptions", "parserOpts"].filter((key) => Object.keys(options[key] ?? {}).length),
    variesByFile: await variesByFile(request, files),
  };
}

/**
 * What the config's module-resolver plugin makes of each specifier, with no parsing.
 * @param {ConfigRequest & {plugin: number, specifiers: string[]}} request
 */
async function renameSpecifiers(request) {
  const { project, file, plugin, specifiers } = request;
  /** @type {ConfigItem} */
  const { options = {}, file: entry, dirname } = (await loadConfig(request)).options.plugins[plugin];
  const name = "babel-plugin-module-resolver";
  const library = entry ? require(entry.resolved) : packageLoader(name, dirname ?? project, [])(".");
  const resolve = options.resolvePath ?? library.resolvePath;
  return { specifiers: specifiers.map((text) => resolve(text, file, options) || text) };
}

/**
 * React Native's preset, made to leave `import` and `export` to the later stages.
 * @param {ConfigItem} item
 * @param {string} project
 */
function keepingImports(item, project) {
  const file = fileOf(item, project);
  if (!file.startsWith(`${PRESET}/`) || item.options?.lazyImportExportTransform) return item;
  const key = JSON.stringify([item.dirname, item.options]);
  const options = { ...item.options, disableImportExportTransform: true };
  const kept =
    presetsKeepingImports.get(key) ??
    babel(project).createConfigItem([item.value, options], { type: "preset", dirname: project });
  presetsKeepingImports.set(key, kept);
  return kept;
}

/**
 * @param {string} text
 * @param {ConfigRequest & {language: string}} request
 * @param {BabelRequest} choice
 */
async function transform(text, request, { plugins, addPreset, sharedAs }) {
  const { project, file, language } = request;
  const { options } = await loadConfig(request);
  /** @type {ConfigItem[]} */
  const presets = [...options.presets];
  if (addPreset) {
    const value = packageLoader(PRESET, project, ROUTES)(".");
    presets.unshift({ value, options: {}, dirname: project });
  }
  const syntax = { js: ["flow", "jsx"], ts: ["typescript"], tsx: ["typescript", "jsx"] }[language];
  const { within } = unpackExpo(request, presets);
  const plugin = (/** @type {number} */ index) => {
    const added = within[index - options.plugins.length];
    return added ? [added.load(), added.options] : options.plugins[index];
  };
  const strips = (/** @type {string} */ preset) =>
    preset.startsWith(`${PRESET}/`) || expo.PRESET.test(preset);
  const run = async (/** @type {boolean} */ whole) => {
    const hasPresets = whole && presets.length > 0;
    const all = {
      ...options,
      presets: whole ? presets.map((item) => keepingImports(item, project)) : [],
      plugins: whole ? options.plugins : plugins?.map(plugin),
      parserOpts: {
        allowReturnOutsideFunction: true,
        ...options.parserOpts,
        plugins: [
          ...(options.parserOpts?.plugins ?? []),
          ...(hasPresets ? [] : [...(syntax ?? []), "exportDefaultFrom"]),
        ],
      },
      sourceMaps: true,
      inputSourceMap: false,
      highlightCode: false,
      cloneInputAst: false,
      compact: false,
    };
    const ast = await babel(project).parseAsync(text, all);
    const imports = ast.program.body.map((/** @type {Node} */ node) => node.source?.value);
    const { code, map } = await babel(project).transformFromAstAsync(ast, text, all);
    const stripped = hasPresets && presets.some((p) => strips(fileOf(p, project)));
    return { stage: mapped(text, code, map.mappings, JS_LINE_BREAK), imports, stripped };
  };
  try {
    const { stage, imports, stripped } = await run(!plugins).catch((error) => {
      // Only the preset's parser knows all of Flow.
      if (plugins && !sharedAs && error.code === "BABEL_PARSE_ERROR") return run(true);
      throw error;
    });
    const isModule = /^(?:import|export)\b/m.test(stage.code);
    /** @type {(specifier: string, written: DependencyKind) => DependencyKind} */
    const kindOf = (specifier, written) => {
      if (written === "require" && !isModule && imports.includes(specifier)) return "import";
      const added = specifier.startsWith("@babel/runtime/") && !text.includes(specifier);
      return added ? "require" : written;
    };
    return { stage, kindOf, stripped };
  } catch (thrown) {
    const { message = String(thrown), loc } = /** @type {any} */ (thrown) ?? {};
    const said = message.replace(`${file}: `, "");
    if (!loc?.line) throw new SourceError(`Babel: ${said}`);
    const offset = new Lines(text).starts[loc.line - 1] + loc.column;
    throw new SourceError(said.split("\n")[0].replace(/\.? \(\d+:\d+\):?$/, ""), offset);
  }
}

module.exports = { babelLoader, describeConfig, renameSpecifiers, transform };

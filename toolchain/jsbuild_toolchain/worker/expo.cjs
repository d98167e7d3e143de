// Expo's own code for .env files and app.config.js, and the plugins within babel-preset-expo.
"use strict";

const { createRequire } = require("node:module");
const { Places } = require("./places.cjs");
const { packageLoader } = require("./project.cjs");

/** @import {AppRequest, ConfigRequest} from "./types" */

/** @typedef {{file: string, options: any, load: () => unknown}} Plugin */

const PRESET = /^(?:babel-preset-expo\/|expo\/internal\/babel-preset)/;
/** The options that leave the rest of the preset's work as SWC does it. */
const UNDERSTOOD = `react-compiler reanimated worklets expoUi decorators web disableDeepImportWarnings
  enableBabelRuntime transformImportMeta unstable_transformImportMeta unstable_transformProfile`.split(/\s+/);

/** @param {AppRequest} request */
function readEnv({ project }) {
  const library = packageLoader("@expo/env", project, [["expo", "@expo/cli"]])("@expo/env");
  const options = { mode: process.env.NODE_ENV, silent: true, systemEnv: { ...process.env } };
  const { env } = library.parseProjectEnv(project, options);
  return { env: Object.fromEntries(Object.entries(env).filter(([name]) => !(name in process.env))) };
}

/** @param {AppRequest} request */
function readConfig(request) {
  const { getConfig } = packageLoader("expo", request.project, [])("./config");
  const { exp } = getConfig(request.project, { skipSDKVersionRequirement: true });
  const root = exp.extra?.router?.root; // The router's own plugin has put its options there.
  const router = { root: root && new Places(request).ifAbsolute(root) };
  return { experiments: exp.experiments, extra: { router } };
}

/**
 * What Expo's transformer tells Babel. Imports and public variables are left to the later stages.
 * @param {ConfigRequest} request
 */
function caller({ expo, project, file }) {
  return (
    expo && {
      ...expo,
      projectRoot: project,
      engine: "hermes",
      isDev: process.env.NODE_ENV === "development",
      isNodeModule: file.includes("node_modules"),
      supportsStaticESM: true,
      preserveEnvVars: true,
    }
  );
}

/** @param {string} project */
const presetPath = (project) => packageLoader("babel-preset-expo", project, [["expo"]]).resolve("babel-preset-expo");

/** @type {Map<unknown, Plugin[] | undefined>} Babel sets a plugin up anew for new options. */
const unpacked = new Map();

/**
 * The plugins that the preset adds and that work alone. Undefined if it has unknown options.
 * @param {ConfigRequest} request
 * @param {any} options
 */
function pluginsWithin(request, options = {}) {
  const key = JSON.stringify([request.expo, options], (_, v) => (typeof v === "function" ? `${v}` : v));
  if (!unpacked.has(key)) unpacked.set(key, unpack(request, options));
  return unpacked.get(key);
}

/**
 * @param {ConfigRequest} request
 * @param {any} options
 * @returns {Plugin[] | undefined}
 */
function unpack({ expo, project }, options) {
  if (!Object.keys(options).every((name) => UNDERSTOOD.includes(name))) return undefined;
  const load = createRequire(presetPath(project));
  const installed = (/** @type {string} */ file, settings = {}) => {
    try {
      const found = load.resolve(file, { paths: [project, presetPath(project)] });
      return [{ file, options: settings, load: () => load(found) }];
    } catch {
      return [];
    }
  };
  const own = options["react-compiler"];
  const compiler = {
    target: "19",
    panicThreshold: "NONE",
    ...own,
    customOptOutDirectives: ["widget", "use no memo", "use no forget", ...(own?.customOptOutDirectives ?? [])],
  };
  const name = "babel-plugin-react-compiler";
  const worklets = [
    ...(options.worklets === false ? [] : installed("react-native-worklets/plugin")),
    ...installed("react-native-reanimated/plugin"),
  ];
  return [
    ...(expo?.supportsReactCompiler && own !== false ? [{ file: name, options: compiler, load: () => load(name) }] : []),
    ...(options.reanimated === false ? [] : worklets.slice(0, 1)),
    ...(options.expoUi === false ? [] : installed("@expo/ui/babel-plugin")),
  ];
}

module.exports = { PRESET, caller, pluginsWithin, presetPath, readConfig, readEnv };

// Runs a config's `resolveRequest` for one file's imports. See metro_config/resolve_request.py.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { isProxy } = require("node:util").types;
const { loadConfig, resolveOptions } = require("./metro-config.cjs");
const { Places } = require("./places.cjs");
const { packageLoader } = require("./project.cjs");

/** @import {AppRequest, ResolveHookRequest} from "./types" */

const ROUTES = [[], ["@react-native/metro-config", "metro-config", "metro"], ["expo", "@expo/metro"]];

// Hooks tell these by name.
class FailedToResolveNameError extends Error {
  /** @type {string[]} */
  dirPaths = [];
  /** @type {string[]} */
  extraPaths = [];
}
class FailedToResolvePathError extends Error {
  candidates = {};
}

/** @param {string} file */
function fileSystemLookup(file) {
  if (!fs.existsSync(file)) return { exists: false };
  return { exists: true, type: fs.statSync(file).isFile() ? "f" : "d", realPath: fs.realpathSync(file) };
}

/** @param {string} file */
function getPackage(file) {
  return fileSystemLookup(file).type === "f" ? JSON.parse(fs.readFileSync(file, "utf8")) : null;
}

/** The parts of a context that Python's resolver has its own versions of. */
const FIXED = {
  preferNativePlatform: true,
  fileSystemLookup,
  getPackage,
  doesFileExist: (/** @type {string} */ file) => fileSystemLookup(file).type === "f",
  getPackageForModule(/** @type {string} */ file) {
    for (let rootPath = file; !/^\/$|\/node_modules$/.test(rootPath); rootPath = path.dirname(rootPath)) {
      const packageJson = getPackage(`${rootPath}/package.json`);
      if (packageJson) return { rootPath, packageJson, packageRelativePath: path.relative(rootPath, file) };
    }
    return null;
  },
  resolveAsset(/** @type {string} */ folder, /** @type {string} */ name, /** @type {string} */ extension) {
    const scales = ["", "@1x", "@1.5x", "@2x", "@3x", "@4x"];
    const found = scales.flatMap((scale) => fileSystemLookup(`${folder}/${name}${scale}${extension}`).realPath ?? []);
    return found.length ? found : null;
  },
  resolveHasteModule: () => null,
  resolveHastePackage: () => null,
};

/**
 * What the hook sees for every import of the file.
 * @param {ResolveHookRequest} request
 * @param {any} resolver
 */
function sharedContext(request, resolver) {
  const context = {
    ...FIXED,
    allowHaste: true,
    assetExts: new Set(request.assetExts),
    customResolverOptions: {},
    dev: process.env.NODE_ENV === "development",
    disableHierarchicalLookup: resolver.disableHierarchicalLookup ?? false,
    extraNodeModules: resolver.extraNodeModules ?? {},
    mainFields: request.mainFields,
    nodeModulesPaths: resolver.nodeModulesPaths ?? [],
    originModulePath: request.file,
    sourceExts: request.sourceExts,
    unstable_conditionNames: resolver.unstable_conditionNames ?? request.conditions,
    unstable_conditionsByPlatform: resolver.unstable_conditionsByPlatform ?? {},
    unstable_enablePackageExports: request.packageExports,
    unstable_logWarning() {},
    /** @returns {string | false} */
    redirectModulePath: (/** @type {string} */ file) =>
      metroResolver(request)("./src/PackageResolve.js").redirectModulePath(context, file),
  };
  return context;
}

/** @param {AppRequest} request */
const metroResolver = ({ project }) => packageLoader("metro-resolver", project, ROUTES);

/** @param {ResolveHookRequest} request */
async function resolveImports(request) {
  const places = new Places(request);
  const { resolver } = (await loadConfig(places.absolute(request.config))).config;
  const shared = sharedContext(request, resolver);
  const usual = /** @type {any} */ (resolveOptions(shared, request.platform, places));
  const answers = new Map(request.answers.map(([question, answer]) => [JSON.stringify(question), answer]));
  /** @type {Map<string, unknown>} */
  const wanted = new Map();

  /** @param {unknown[]} question */
  function answerTo(question) {
    const key = JSON.stringify(question);
    if (answers.has(key)) return answers.get(key);
    wanted.set(key, question);
    throw new Error("this run is repeated with the answer");
  }

  /** @type {(context: any, specifier: string, platform: string) => object} */
  function resolveRequest(context, specifier, platform) {
    if (!platform || Object.entries(FIXED).some(([name, value]) => context[name] !== value)) {
      return metroResolver(request)(".").resolve({ ...context, resolveRequest: null }, specifier, platform);
    }
    const changes = Object.entries(resolveOptions(context, platform, places)).filter(
      ([name, value]) => value !== undefined && JSON.stringify(value) !== JSON.stringify(usual[name]),
    );
    const origin = places.of(context.originModulePath);
    const question = [places.ifAbsolute(specifier), origin, Boolean(context.isESMImport), Object.fromEntries(changes)];
    let answer = answerTo(question);
    const isPath = /^(?:\.\.?(?:\/|$)|\/)/.test(specifier);
    if (!answer && !isPath && isProxy(context.extraNodeModules)) {
      const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
      const folder = context.extraNodeModules[name];
      if (folder) {
        question[3] = { ...Object.fromEntries(changes), extra_node_modules: { [name]: places.of(folder) } };
        answer = answerTo(question);
      }
    }
    if (!answer) {
      const Failure = isPath ? FailedToResolvePathError : FailedToResolveNameError;
      throw Object.assign(new Failure(`cannot resolve "${specifier}"`), { question });
    }
    const [kind, filePath] = [answer[0], places.absolute(answer[1])];
    if (kind === "empty") return { type: "empty" };
    return kind === "asset" ? { type: "assetFiles", filePaths: [filePath] } : { type: "sourceFile", filePath };
  }

  const results = request.imports.map(([name, isESMImport]) => {
    const dependency = { name, data: { isESMImport, asyncType: null, key: name, locs: [] } };
    const context = Object.freeze({ ...shared, isESMImport, dependency, resolveRequest });
    try {
      const result = (resolver.resolveRequest ?? resolveRequest)(context, name, request.platform);
      if (result?.type === "empty") return ["empty", null];
      const file = result?.type === "assetFiles" ? [...result.filePaths].sort()[0] : result?.filePath;
      if (typeof file === "string") return ["file", places.of(file)];
      return ["failed", "returned no resolution: end it with context.resolveRequest(context, moduleName, platform)"];
    } catch (thrown) {
      const { question, message = String(thrown) } = /** @type {any} */ (thrown) ?? {};
      return question ? ["unresolved", question] : ["failed", `threw: ${message.replaceAll(`${places.root}/`, "")}`];
    }
  });
  return { wanted: [...wanted.values()], results: wanted.size ? [] : results };
}

module.exports = { resolveImports };

// Loads the app's Metro config, and says what it sets in the terms of metro_config/settings.py.
"use strict";

const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { isProxy } = require("node:util").types;
const { unsupported } = require("./metro-settings.cjs");
const { inOwnEnvironment, isTheApps, packageLoader } = require("./project.cjs");
const { Places } = require("./places.cjs");
const { holdRecipeWrites } = require("./recipe.cjs");
const { sentry } = require("./sentry.cjs");

/** @import {AppRequest} from "./types" */

const STOCK_TRANSFORMER =
  /\/(?:@react-native\/metro-babel-transformer|metro(?:-react-native)?-babel-transformer)\/src\/index\.js$|\/@expo\/metro-config\/(?:build\/)?babel-transformer(?:\/index)?\.js$/;

/** @type {Map<string, Promise<{config: any, env: Record<string, string>, prelude: string}>>} */
const configs = new Map();

/** @param {string} folder */
const reactNativesConfig = (folder) => packageLoader("@react-native/metro-config", folder, [])("@react-native/metro-config");

/**
 * Until it had `setFrameworkDefaults`, React Native's command put its own modules before the entry
 * in the place of a config's.
 * @param {string} folder
 */
function overrulesBeforeMain(folder) {
  try {
    return !reactNativesConfig(folder).setFrameworkDefaults;
  } catch {
    return false; // It is not installed.
  }
}

/**
 * The defaults of each of Metro, React Native and Expo that the app has, in that order.
 * @param {string} folder
 * @param {boolean} withExpo
 * @returns {any[]}
 */
function stockConfigs(folder, withExpo) {
  const routes = [["@react-native/metro-config"], ["react-native", "@react-native/community-cli-plugin"]];
  const makers = [
    () => packageLoader("metro-config", folder, routes)(".").getDefaultConfig.getDefaultValues(folder),
    () => reactNativesConfig(folder).getDefaultConfig(folder),
    () => withExpo && packageLoader("expo", folder, [])("./metro-config").getDefaultConfig(folder),
  ];
  return makers.flatMap((make) => {
    try {
      return make() || [];
    } catch {
      return []; // It is not installed.
    }
  });
}

/** @param {string} file */
async function exportsOf(file) {
  try {
    const exports = require(file);
    if (file.endsWith("/package.json")) return exports.metro;
    return exports?.__esModule || exports?.[Symbol.toStringTag] === "Module" ? exports.default : exports;
  } catch (error) {
    if (!/^ERR_REQUIRE_(?:ESM|ASYNC_MODULE)$/.test(/** @type {any} */ (error)?.code)) throw error;
    return (await import(pathToFileURL(file).href)).default;
  }
}

/**
 * What a config does to the environment is reported.
 * @param {string} file
 */
async function evaluate(file) {
  const before = { ...process.env };
  process.env.JSBUILD = "1";
  const added = sentry();
  const allowWrites = holdRecipeWrites(file);
  try {
    let config = await exportsOf(file);
    if (typeof config === "function") {
      const empty = { resolver: {}, transformer: {}, serializer: {} };
      config = await config(stockConfigs(homeOf(file), false).at(-1) ?? empty);
    }
    if (typeof config !== "object" || config === null) {
      throw new Error("it must export an object, or a function or promise that gives one");
    }
    const isNew = (/** @type {[string, unknown]} */ [name, value]) => name !== "JSBUILD" && before[name] !== value;
    const env = /** @type {Record<string, string>} */ (Object.fromEntries(Object.entries(process.env).filter(isNew)));
    return { config, env, prelude: added.join("\n") };
  } catch (error) {
    throw error instanceof Error ? explained(error, file) : error;
  } finally {
    allowWrites();
  }
}

/**
 * Adds the line of the app's own code at which a config failed, and the usual remedies.
 * @param {NodeJS.ErrnoException} error
 * @param {string} file
 */
function explained(error, file) {
  const places = [...(error.stack ?? "").matchAll(/(?:^|\(|at (?:async )?)(?:file:\/\/)?(\/[^\n]*?:\d+)(?::\d+\)?)?$/gm)];
  const place = places.map((match) => match[1]).find(isTheApps);
  const lines = [error.message.split("\nRequire stack:")[0], place && `at ${place}`];
  if (error.code === "EROFS" || error.code === "EACCES") {
    lines.push("a config cannot write in the workspace: make the file before the build, or with a genrule");
  }
  if (/\.[cm]?ts$/.test(file) && !(/** @type {any} */ (process.features).typescript)) {
    lines.push(`Node ${process.version} does not run TypeScript: use Node 22.18 or later`);
  }
  return new Error(lines.filter(Boolean).join("\n"));
}

/** @param {string} file */
function loadConfig(file) {
  const loading = configs.get(file) ?? inOwnEnvironment(() => evaluate(file));
  configs.set(file, loading);
  return loading;
}

/** @param {string} file */
function homeOf(file) {
  return path.dirname(file).replace(/\/\.config$/, "");
}

/**
 * A config's `resolver`, or a resolver's context, as the fields of Python's ResolveOptions.
 * @param {any} resolver
 * @param {string} platform
 * @param {Places} places
 */
function resolveOptions(resolver, platform, places) {
  const { extraNodeModules: extra, unstable_conditionNames: conditions } = resolver;
  const forPlatform = resolver.unstable_conditionsByPlatform?.[platform];
  const { disableHierarchicalLookup: isFlat } = resolver;
  return {
    platform,
    source_exts: resolver.sourceExts,
    asset_exts: resolver.assetExts && [...resolver.assetExts],
    main_fields: resolver.resolverMainFields ?? resolver.mainFields,
    conditions: (conditions ?? forPlatform) && [...new Set([...(conditions ?? ["react-native"]), ...(forPlatform ?? [])])],
    extra_node_modules: Object.fromEntries(
      Object.entries(extra && !isProxy(extra) ? extra : {})
        .filter(([, folder]) => folder)
        .map(([name, folder]) => [name, places.of(folder)]),
    ),
    node_modules_paths: resolver.nodeModulesPaths?.map(places.of),
    package_exports: resolver.unstable_enablePackageExports,
    hierarchical_lookup: isFlat === undefined ? undefined : !isFlat,
  };
}

/**
 * @param {any} transformer
 * @param {string[]} entries
 * @param {string} platform
 * @param {Places} places
 */
async function transformOptions(transformer, entries, platform, places) {
  if (!transformer.getTransformOptions) return {};
  const dev = process.env.NODE_ENV === "development";
  const { transform } = await transformer.getTransformOptions(entries, { dev, hot: true, platform }, () => {
    throw new Error("transformer.getTransformOptions cannot use getDependenciesOf: list the files");
  });
  const inline = transform?.inlineRequires;
  return {
    inline_requires: Boolean(inline),
    never_inlined: transform?.nonInlinedRequires,
    eager_files: Object.keys(inline?.blockList ?? inline?.blacklist ?? {}).map(places.of),
  };
}

/**
 * @param {unknown} value
 * @param {string} name
 */
function checkList(value, name) {
  const isList = Array.isArray(value) && value.every((item) => typeof item === "string");
  if (value != null && !isList) throw new Error(`${name} must be a list of strings`);
  return /** @type {string[] | undefined} */ (value ?? undefined);
}

/** @param {AppRequest & {entries: string[], mayBeExpo: boolean}} request */
async function describeConfig(request) {
  const { file, platform } = request;
  const places = new Places(request);
  const { config, env, prelude } = await loadConfig(file);
  const { resolver = {}, serializer = {}, transformer = {} } = config;
  for (const name of ["sourceExts", "assetExts", "resolverMainFields", "nodeModulesPaths", "unstable_conditionNames"]) {
    checkList(resolver[name], `resolver.${name}`);
  }
  const isExpo = request.mayBeExpo && !/(?:^|\/)metro-transform-worker(?:\/|$)/.test(config.transformerPath ?? "");
  const project = path.resolve(config.projectRoot ?? homeOf(file));
  const entries = request.entries.map(places.absolute);
  const located = (/** @type {string} */ name) => require.resolve(name, { paths: [project] });
  const paths = (/** @type {unknown} */ list, /** @type {string} */ name) => checkList(list, name)?.map(places.of);
  const custom = transformer.babelTransformerPath && located(transformer.babelTransformerPath);
  const blocked = resolver.blacklistRE ?? resolver.blockList;
  const patterns = blocked && [blocked].flat();
  if (patterns?.some((/** @type {unknown} */ pattern) => !(pattern instanceof RegExp))) {
    throw new Error("resolver.blockList must be a regular expression, or a list of them");
  }
  const beforeMain = serializer.getModulesRunBeforeMainModule?.(path.relative(project, entries[0]));
  const registry = transformer.assetRegistryPath;
  return {
    isExpo,
    unsupported: unsupported(config, () => stockConfigs(homeOf(file), isExpo)),
    watchFolders: paths([project, ...(config.watchFolders ?? [])], "watchFolders"),
    values: {
      project: places.of(project),
      resolve: {
        ...resolveOptions(resolver, platform, places),
        block_list: patterns?.map((/** @type {RegExp} */ { source, flags }) => [places.inPattern(source), flags]),
      },
      ...(await transformOptions(transformer, entries, platform, places)),
      polyfills: paths(serializer.getPolyfills?.({ platform }), "serializer.getPolyfills()"),
      added_polyfills: paths(serializer.polyfillModuleNames, "serializer.polyfillModuleNames"),
      before_main: paths(
        beforeMain && !isExpo && overrulesBeforeMain(homeOf(file)) ? undefined : beforeMain,
        "serializer.getModulesRunBeforeMainModule()",
      ),
      asset_registry: registry && registry !== "missing-asset-registry-path" ? places.ifAbsolute(registry) : undefined,
      asset_plugins: checkList(transformer.assetPlugins, "transformer.assetPlugins")?.map(located).map(places.of),
      transformer: custom && !STOCK_TRANSFORMER.test(custom) ? places.of(custom) : undefined,
      resolves: Boolean(resolver.resolveRequest) || isProxy(resolver.extraNodeModules),
      prelude,
    },
    env,
  };
}

module.exports = { STOCK_TRANSFORMER, describeConfig, loadConfig, resolveOptions };

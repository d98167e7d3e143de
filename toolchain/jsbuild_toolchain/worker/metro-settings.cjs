// Tells the settings of a Metro config that would change a bundle and that nothing here honours.
"use strict";

const { intercept } = require("./interception.cjs");

// Before it can run: it empties the styles that a running Metro serves.
intercept(/\/nativewind\/dist\/metro\/index\.js$/, (exports) => {
  exports.withNativeWind = () => {
    throw new Error(
      "withNativeWind is not supported: it runs Tailwind's command and replaces Metro's `transformerPath`\n" +
        "without it the app has no styles, so build this app with Metro",
    );
  };
});

const SECTIONS = ["resolver", "serializer", "transformer"];

/** Those that metro-config.cjs passes on. */
const HONOURED = `projectRoot watchFolders
  resolver.sourceExts resolver.assetExts resolver.resolverMainFields resolver.blockList
  resolver.blacklistRE resolver.extraNodeModules resolver.nodeModulesPaths resolver.resolveRequest
  resolver.disableHierarchicalLookup resolver.unstable_conditionNames
  resolver.unstable_conditionsByPlatform resolver.unstable_enablePackageExports
  serializer.getPolyfills serializer.polyfillModuleNames serializer.getModulesRunBeforeMainModule
  transformer.assetPlugins transformer.assetRegistryPath transformer.babelTransformerPath
  transformer.getTransformOptions transformer.unstable_allowRequireContext`;

/** The split recipe's hooks: bases and module ids do their work. */
const REPLACED = "serializer.createModuleIdFactory serializer.processModuleFilter";

/** These concern Metro's own server, workers, caches and parser. */
const HARMLESS = `server symbolicator watcher reporter cacheStores cacheVersion resetCache maxWorkers
  stickyWorkers fileMapCacheDirectory hasteMapCacheDirectory unstable_perfLoggerFactory
  unstable_fileMapCacheManagerFactory
  resolver.platforms resolver.useWatchman resolver.requireCycleIgnorePatterns
  resolver.dependencyExtractor resolver.unstable_enableSymlinks resolver.unstable_incrementalResolution
  resolver.unstable_forceFullRefreshPatterns resolver.unstable_onDemandFilesystem
  serializer.isThirdPartyModule
  transformer.hermesParser transformer.enableBabelRuntime transformer.dynamicDepsInPackages
  transformer.optimizationSizeLimit transformer.transformVariants transformer.workerPath
  transformer.unstable_workerThreads transformer.unstable_compactOutput
  transformer.experimentalImportBundleSupport`;

const ACCEPTED = new Set(`${HONOURED} ${REPLACED} ${HARMLESS}`.split(/\s+/));

/** Metro reads these although they have no default. */
const OPTIONAL = /unstable_|experimental|extendsBabelConfigPath|schemeResolvers/;

/**
 * Functions count as equal when their text is: defaults are made anew for each call.
 * @param {unknown} value
 */
function fingerprint(value) {
  return JSON.stringify(value ?? null, (_, part) =>
    typeof part === "function" || part instanceof RegExp
      ? `${part} ${/** @type {any} */ (part).__originalSerializer ?? ""}`
      : part,
  );
}

/**
 * @param {any} config
 * @returns {Map<string, unknown>} By names such as "resolver.sourceExts".
 */
function flatten(config) {
  return new Map(
    Object.entries(config).flatMap(([name, value]) =>
      SECTIONS.includes(name)
        ? Object.entries(value ?? {}).map(([key, inner]) => /** @type {[string, unknown]} */ ([`${name}.${key}`, inner]))
        : [[name, value]],
    ),
  );
}

/**
 * @param {any} config
 * @param {() => any[]} stockConfigs Loads Metro, so it is called only when there is a doubt.
 */
function unsupported(config, stockConfigs) {
  const doubtful = [...flatten(config)].filter(([name, value]) => value != null && !ACCEPTED.has(name));
  const stocks = doubtful.length ? stockConfigs().map(flatten) : [];
  const isRead = (/** @type {string} */ name) => !stocks.length || stocks[0].has(name) || OPTIONAL.test(name);
  return doubtful
    .filter(([name, value]) => isRead(name) && !stocks.some((s) => fingerprint(s.get(name)) === fingerprint(value)))
    .map(([name]) => name)
    .sort();
}

module.exports = { unsupported };

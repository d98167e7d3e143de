// Runs a config's `babelTransformerPath` and `assetPlugins` on one file.
"use strict";

const path = require("node:path");
const { babelLoader } = require("./babel.cjs");
const { intercept } = require("./interception.cjs");
const { STOCK_TRANSFORMER } = require("./metro-config.cjs");
const { Places } = require("./places.cjs");

/** @import {AppRequest} from "./types" */

/** @type {WeakMap<object, any>} The arguments of each call to the stock transformer that has not run. */
const postponed = new WeakMap();

// Most transformers change some text and return what the stock one makes of it. That call waits
// until its result is looked at; if it never is, the text takes the fast path.
intercept(STOCK_TRANSFORMER, (exports) => {
  const { transform } = exports;
  exports.transform = (/** @type {any} */ parameters) => {
    const real = {};
    const force = () => (postponed.delete(result) ? Object.assign(real, transform(parameters)) : real);
    /** @type {Record<string, Function>} */
    const traps = { get: (/** @type {object} */ _, /** @type {string} */ key) => (key === "then" ? undefined : Reflect.get(force(), key)) };
    for (const trap of /** @type {const} */ (["set", "has", "ownKeys", "getOwnPropertyDescriptor"])) {
      traps[trap] = (/** @type {object} */ _, /** @type {any} */ key, /** @type {unknown} */ value) => Reflect[trap](force(), key, value);
    }
    const result = new Proxy(real, traps);
    postponed.set(result, parameters);
    return result;
  };
});

/**
 * @param {AppRequest & {transformer: string}} request
 * @param {Buffer} bytes
 */
async function runTransformer(request, bytes) {
  const { project, platform } = request;
  const dev = process.env.NODE_ENV === "development";
  const options = {
    customTransformOptions: {},
    dev,
    enableBabelRCLookup: true,
    enableBabelRuntime: true,
    experimentalImportSupport: false,
    globalPrefix: "",
    hot: false,
    inlinePlatform: true,
    minify: !dev,
    platform,
    projectRoot: project,
    publicPath: "/assets",
    type: "module",
  };
  const [filename, src] = [path.relative(project, request.file), bytes.toString()];
  const transformer = require(new Places(request).absolute(request.transformer));
  const result = await transformer.transform({ filename, src, options: { ...options }, plugins: [] });
  const passed = postponed.get(result);
  if (passed?.filename === filename && !passed.plugins?.length && JSON.stringify(passed.options) === JSON.stringify(options)) {
    return { code: passed.src === src ? null : passed.src, compiled: false };
  }
  if (!result?.ast) throw new Error("its transform() must return an object with an `ast`");
  const generate = babelLoader(project)("@babel/generator").default;
  return { code: generate(result.ast, { retainLines: true, comments: false }).code, compiled: true };
}

/** @param {AppRequest & {plugins: string[], data: any}} request */
async function runAssetPlugins(request) {
  const places = new Places(request);
  /** @type {(data: any, convert: (file: string) => string) => any} */
  const withPaths = (data, convert) => ({
    ...data,
    fileSystemLocation: convert(data.fileSystemLocation ?? "."),
    files: data.files.map(convert),
  });
  let data = withPaths(request.data, places.absolute);
  for (const plugin of request.plugins.map(places.absolute)) {
    data = await require(plugin)(data);
    const texts = [data?.name, data?.type, data?.httpServerLocation];
    if (!texts.every((text) => typeof text === "string") || ![data.files, data.scales].every(Array.isArray)) {
      throw new Error(`${plugin} must return the asset's data, with its files, scales, name and type`);
    }
  }
  return { data: withPaths(data, places.of) };
}

module.exports = { runAssetPlugins, runTransformer };

// The pinned npm packages. Each is loaded on first use: a small edit pays only for what it needs.
"use strict";

const { createRequire } = require("node:module");

/** The node_modules folder that jsbuild installed. */
const packages = process.argv[2];
const load = createRequire(`${packages}/`);

/**
 * @param {string} name
 * @returns {() => any}
 */
function lazy(name) {
  /** @type {unknown} */
  let library;
  return () => (library ??= load(name));
}

module.exports = {
  packages,
  swc: lazy("@swc/core/binding.js"),
  parser: lazy("oxc-parser"),
  minifier: lazy("oxc-minify"),
  codec: lazy("@jridgewell/sourcemap-codec"),
  regexpu: lazy("regexpu-core"),
};

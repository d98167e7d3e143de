// The pinned npm packages. Each is loaded on first use: a small edit pays only for what it needs.
"use strict";

const { existsSync } = require("node:fs");
const { createRequire } = require("node:module");

/** The node_modules folder that jsbuild installed. */
const packages = process.argv[2];
const load = createRequire(`${packages}/`);
/** Left by the install, on systems for which SWC ships compressed. */
const unpackedSwc = `${packages}/swc.node`;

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
  swc: lazy(existsSync(unpackedSwc) ? unpackedSwc : "@swc/core/binding.js"),
  parser: lazy("oxc-parser"),
  minifier: lazy("oxc-minify"),
  codec: lazy("@jridgewell/sourcemap-codec"),
  regexpu: lazy("regexpu-core"),
};

// The pinned npm packages. Each is loaded on first use: a small edit pays only for what it needs.
"use strict";

const { existsSync, readdirSync } = require("node:fs");
const { createRequire } = require("node:module");

/** The node_modules folder that jsbuild installed. */
const packages = process.argv[2];
const load = createRequire(`${packages}/`);
/** Left by the install, on systems for which SWC ships compressed. */
const unpackedSwc = `${packages}/swc.node`;

// Oxc gives the same tree as JSON or, faster, as raw memory. Loading the reader of that takes as
// long as it saves on this many characters, and most edits compile fewer.
const RAW_PAYS_AFTER = 100_000;

let parsedSoFar = 0;

/**
 * @param {string} name
 * @returns {() => any}
 */
function lazy(name) {
  /** @type {unknown} */
  let library;
  return () => (library ??= load(name));
}

/**
 * One of Oxc's binaries. Its own loader is slow, and needed only where npm left a choice.
 * @param {string} scope
 * @param {string} loader
 */
function binary(scope, loader) {
  const installed = readdirSync(`${packages}/${scope}`);
  return lazy(installed.length === 1 ? `${packages}/${scope}/${installed[0]}` : loader);
}

const parser = lazy("oxc-parser");
const parserBinary = binary("@oxc-parser", "oxc-parser/src-js/bindings");
const jsonReader = lazy("oxc-parser/src-js/wrap.js");
const visitorKeys = lazy("oxc-parser/src-js/generated/visit/keys");

/**
 * Oxc's `parseSync`.
 * @param {string} code
 * @param {{rawTransfer?: boolean} & Record<string, unknown>} options
 */
function parseSync(code, { rawTransfer, ...options }) {
  if (rawTransfer && (parsedSoFar += code.length) > RAW_PAYS_AFTER) {
    return parser().parseSync("", code, { ...options, rawTransfer });
  }
  return jsonReader().wrap(parserBinary().parseSync("", code, options));
}

module.exports = {
  packages,
  swc: lazy(existsSync(unpackedSwc) ? unpackedSwc : "@swc/core/binding.js"),
  parseSync,
  visitorKeys: () => visitorKeys().default,
  visitor: (/** @type {object} */ callbacks) => new (parser().Visitor)(callbacks),
  minifier: binary("@oxc-minify", "oxc-minify"),
  codec: lazy("@jridgewell/sourcemap-codec"),
  regexpu: lazy("regexpu-core"),
};

// Rolldown, kept from reading the disk: Python resolves and reads for it.
"use strict";

const { createRequire } = require("node:module");
const { packages } = require("../libraries.cjs");

const loadRolldown = () => createRequire(`${packages}/`)("rolldown");

/**
 * @param {object} options Rolldown's input options.
 * @returns {Promise<any>} Its bundle.
 */
function rolldown(options) {
  return loadRolldown().rolldown({
    tsconfig: false,
    resolve: { extensions: [], mainFields: [], mainFiles: [], modules: [], exportsFields: [] },
    experimental: { attachDebugInfo: "none" },
    ...options,
  });
}

/**
 * One of Rolldown's errors or logs, without its drawing.
 * @param {any} log
 */
function describe({ code, message, id, loc, plugin, hook, ids, exporter }) {
  const plain = require("node:util").stripVTControlCharacters(String(message));
  const text = plain.split(/\n\s*[╭│]/)[0].replace(/^\[[A-Z_]+\] (?:Error: |Warning: )?/, "");
  const position = loc?.line ? [loc.line, loc.column ?? 0] : null;
  return { code, message: text.trim(), id: id ?? loc?.file, position, plugin, hook, ids, exporter };
}

/** @param {any} error What a build threw. */
function describeAll(error) {
  const errors = error?.errors?.length ? error.errors : [error];
  return errors.map((/** @type {any} */ one) => describe(one?.message ? one : { message: one }));
}

module.exports = { describe, describeAll, loadRolldown, rolldown };

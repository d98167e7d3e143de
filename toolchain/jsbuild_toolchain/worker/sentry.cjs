// Keeps Sentry's Metro wrapper off the serializer: jsbuild writes debug ids itself. The rest of the
// wrapper, such as its resolver, stays.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { intercept } = require("./interception.cjs");

/** @type {string[]} */
let statements = [];

/** @param {unknown} metadata */
function refuseMetadata(metadata) {
  if (metadata) throw new Error("Sentry's applicationKey and moduleMetadata are not supported: remove them");
}

/** @type {Record<string, (...parameters: any[]) => unknown>} */
const REPLACEMENTS = {
  createSentryMetroSerializer: (inner, options) => refuseMetadata(options?.moduleMetadata) ?? inner,
  unstableBeforeAssetSerializationModuleMetadataPlugin: refuseMetadata,
  withSentryOptionsFromFile(config, name) {
    const file = path.resolve(config.projectRoot ?? "", typeof name === "string" ? name : "sentry.options.json");
    if (name === false || !fs.existsSync(file)) return config;
    const options = JSON.parse(fs.readFileSync(file, "utf8"));
    for (const key of ["environment", "release", "dist"]) {
      options[key] = process.env[`SENTRY_${key.toUpperCase()}`] || options[key];
    }
    statements.push(`globalThis.__SENTRY_OPTIONS__ = ${JSON.stringify(options)};`);
    return config;
  },
};

intercept(/\/@sentry\/react-native\/.*\/sentry(?:Metro|Options)Serializer\.js$/, (exports) => {
  for (const [name, replacement] of Object.entries(REPLACEMENTS)) {
    if (name in exports) exports[name] = replacement;
  }
});

/** A list that gains the code that Sentry's serializer would add for the next config to load. */
function sentry() {
  statements = [];
  return statements;
}

module.exports = { sentry };

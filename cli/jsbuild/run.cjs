// Loads the bundles of `jsbuild run`. Their list is in the environment, so that a program which
// starts itself again, as `cluster` does, gets them too.
"use strict";

const fs = require("node:fs");
const Module = require("node:module");

/** @type {{root: string, platform: string, bundles: string[]}} */
const { root, platform, bundles } = JSON.parse(process.env.JSBUILD_RUN ?? "");

/** @param {string} file */
function mapComment(file) {
  if (!fs.existsSync(`${file}.map`)) return "";
  // A map's sources start from the workspace, and Node would look for them beside the map.
  const fields = fs.readFileSync(`${file}.map`, "utf8").slice(1);
  const map = Buffer.from(`{"sourceRoot":${JSON.stringify(`${root}/`)},${fields}`);
  return `\n//# sourceMappingURL=data:application/json;base64,${map.toString("base64")}`;
}

/** @param {string} file */
function load(file) {
  const url = require("node:url").pathToFileURL(file);
  // As on a phone, the prelude's variables must be global.
  (0, eval)(`${fs.readFileSync(file, "utf8")}\n//# sourceURL=${url}${mapComment(file)}`);
}

process.setSourceMapsEnabled(true);
process.mainModule = undefined;
for (const file of bundles) {
  if (file === bundles.at(-1)) process.mainModule = Object.assign(new Module(file), { filename: file });
  if (platform === "node") load(file);
  else loadWithoutPhone(file);
}

/** @param {string} file */
function loadWithoutPhone(file) {
  try {
    load(file);
  } catch (error) {
    if (!/__fbBatchedBridgeConfig|TurboModuleRegistry|native ?module/i.test(String(error))) throw error;
    console.error(
      `${file.slice(root.length + 1)} needs a phone: it calls React Native's native code\n` +
        `  ${String(error).split("\n")[0]}\n` +
        `  \`jsbuild run\` loads bundles in Node. Load this one in your ${platform} app.`,
    );
    process.exit(1);
  }
}

// Answers Python's requests, one at a time, until stdin closes.
//
//   node main.cjs PACKAGES [OPERATION]
//
// A request is two 32-bit lengths, JSON, and a file's bytes. OPERATION's libraries are loaded
// at once.
"use strict";

const { readSync } = require("node:fs");
const { send } = require("./replies.cjs");

/** @type {any} */
const SAMPLE = { kind: "module", language: "tsx", minify: true, firstParty: true };

/** @type {Record<string, () => unknown>} */
const PRELOADS = {
  compile: () => OPERATIONS.compile(SAMPLE, Buffer.from('import a from "a"; export let b = () => <a.b {...a} />')),
  library: () => require("./rolldown/rolldown.cjs").loadRolldown(),
};

/** @type {Record<string, (request: any, source: Buffer) => object | Promise<object>>} */
const OPERATIONS = {
  compile: (request, source) => require("./compile.cjs").compile(request, source),
  expression: (request) => require("./compile.cjs").checkExpression(request),
  config: (request) => require("./babel.cjs").describeConfig(request),
  rename: (request) => require("./babel.cjs").renameSpecifiers(request),
  join: (request, source) => require("./rolldown/join.cjs").join(request, source),
  library: (request, source) => require("./rolldown/library.cjs").library(request, source),
  declarations: (request) => require("./rolldown/declarations.cjs").declarations(request),
  metroConfig: (request) => require("./metro-config.cjs").describeConfig(request),
  resolveRequest: (request) => require("./metro-resolve.cjs").resolveImports(request),
  transformer: (request, source) => require("./metro-hooks.cjs").runTransformer(request, source),
  assetPlugins: (request) => require("./metro-hooks.cjs").runAssetPlugins(request),
  expoEnv: (request) => require("./expo.cjs").readEnv(request),
  expoConfig: (request) => require("./expo.cjs").readConfig(request),
};

/** Metro runs these in another process than Babel, so they see no variable that its config sets. */
const APART = new Set(["metroConfig", "resolveRequest", "expoEnv", "expoConfig"]);

/** @param {number} length */
function read(length) {
  const buffer = Buffer.allocUnsafe(length);
  for (let done = 0; done < length; ) {
    const count = readSync(0, buffer, done, length - done, null);
    if (count === 0) process.exit(0);
    done += count;
  }
  return buffer;
}

async function serve() {
  await PRELOADS[process.argv[3]]?.();
  for (;;) {
    const lengths = read(8);
    const request = JSON.parse(read(lengths.readUInt32BE(0)).toString());
    const source = read(lengths.readUInt32BE(4));
    const project = request.project ? require("./project.cjs") : undefined;
    let reply;
    try {
      project?.enter(request.project, request.env);
      const work = () => OPERATIONS[request.operation](request, source);
      reply = await (project && APART.has(request.operation) ? project.inOwnEnvironment(work) : work());
    } catch (error) {
      reply = { error: error instanceof Error ? error.message : String(error) };
    }
    // The plugins that run alone are known to keep nothing of one file for the next.
    const reads = project?.takeReads(request.babel?.plugins ? request.file : undefined, source);
    send({ ...reply, reads });
  }
}

serve();

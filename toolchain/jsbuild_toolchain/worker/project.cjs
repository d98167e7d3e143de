// Loads the app's own packages, and records every read that their code makes.
"use strict";

const { createHash } = require("node:crypto");
const fs = require("node:fs");
const Module = require("node:module");
const os = require("node:os");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const { packages, swc } = require("./libraries.cjs");
const { SourceError } = require("./text.cjs");

/**
 * A question, an absolute path, and the answer: for "read" a SHA-256, for "probe" "f" or "d" and
 * then where any links lead, for "list" the sorted names joined by "/". The answer is "" where
 * there is nothing.
 * @typedef {["read" | "probe" | "list", string, string]} Read
 */

const { readFileSync, readdirSync, statSync } = fs;
const realPath = fs.realpathSync.native;
const SCRIPT = /\.[cm]?[jt]s$/;
const IMPORT = /\b(?:from|import)\s*(?:\(\s*)?["']([^"'\s]+)["']/g;
/** @type {Map<string, string>} The last answer to each question. */
const answered = new Map();
/** @type {Set<string>} */
const resolved = new Set();
/** @type {Read[]} */
let reads = [];
let busy = false;
/** @type {Record<string, string> | undefined} */
let appsEnvironment;

/** @type {Record<Read[0], (file: string) => string>} */
const ANSWERS = {
  read: (file) => createHash("sha256").update(readFileSync(file)).digest("hex"),
  probe: (file) => {
    const status = statSync(file, { throwIfNoEntry: false });
    const kind = status?.isFile() ? "f" : status?.isDirectory() ? "d" : "";
    const real = kind && realPath(file);
    return real === file ? kind : kind + real;
  },
  list: (file) => readdirSync(file).sort().join("/"),
};

const isFolder = (/** @type {string} */ file) => statSync(file, { throwIfNoEntry: false })?.isDirectory();

/**
 * Notes what is at a path just before code looks. Python looks again afterwards: if the two
 * agree, that is what the code saw. Code that looks again may find something else.
 * @param {Read[0]} question
 * @param {unknown} target
 */
function record(question, target) {
  if (target instanceof URL) target = fileURLToPath(target);
  if (busy || !(typeof target === "string" || Buffer.isBuffer(target))) return;
  const file = path.resolve(String(target));
  if (file.startsWith(`${packages}/`) || file.startsWith(`${__dirname}/`)) return;
  busy = true;
  let answer = "";
  try {
    answer = ANSWERS[question](file);
  } catch {
    // Nothing that can be read is there.
  }
  busy = false;
  if (answered.get(question + file) === answer) return;
  answered.set(question + file, answer);
  reads.push([question, file, answer]);
}

/**
 * @param {string} folder
 * @param {boolean} recursive
 */
function recordListing(folder, recursive) {
  record("list", folder);
  if (!recursive || !isFolder(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) recordListing(path.join(String(folder), entry.name), true);
  }
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(...parameters: any[]) => void} before
 */
function spy(owner, name, before) {
  if (!owner[name]) return;
  owner[name] = new Proxy(owner[name], {
    apply(target, self, parameters) {
      before(...parameters);
      return Reflect.apply(target, self, parameters);
    },
  });
}

/**
 * Node resolves modules without `fs`: these are the places where it may look.
 * @param {string} specifier
 * @param {string} folder
 */
function recordResolution(specifier, folder) {
  if (Module.isBuiltin(specifier) || resolved.has(`${folder}\0${specifier}`)) return;
  resolved.add(`${folder}\0${specifier}`);
  const candidates = (/** @type {string} */ base) => {
    for (const extension of ["", ".js", ".json"]) record("probe", base + extension);
    if (!isFolder(base)) return;
    record("read", `${base}/package.json`);
    record("probe", `${base}/index.js`);
  };
  if (/^\.{0,2}(?:\/|$)/.test(specifier)) return candidates(path.resolve(folder, specifier));
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  for (let above = folder; above !== path.dirname(above); above = path.dirname(above)) {
    const root = `${above}/node_modules/${name}`;
    if (specifier.startsWith("#")) record("read", `${above}/package.json`);
    record("probe", root);
    if (!isFolder(root)) continue;
    record("read", `${root}/package.json`);
    return candidates(`${above}/node_modules/${specifier}`);
  }
}

/**
 * The look-ups of `import` cannot be watched, so they are told from the text.
 * @param {string} text
 * @param {string} file
 */
function recordImports(text, file) {
  for (const [, specifier] of text.matchAll(IMPORT)) tryResolution(specifier, path.dirname(file));
}

/** @param {unknown} target Node names an ES module that it loads by a URL. */
function recordRead(target) {
  record("read", target);
  const file = !busy && target instanceof URL && fileURLToPath(target);
  if (file && SCRIPT.test(file) && answered.get(`read${file}`)) recordImports(readFileSync(file, "utf8"), file);
}

/** @type {typeof recordResolution} */
function tryResolution(specifier, folder) {
  try {
    recordResolution(specifier, folder);
  } catch {
    // A path that cannot be looked at; Node reports it.
  }
}

function startRecording() {
  /** @type {[string[], (...parameters: any[]) => void][]} */
  const calls = [
    [["readFile", "open", "createReadStream", "openAsBlob"], recordRead],
    [["stat", "lstat", "exists", "access", "realpath", "readlink"], (f) => record("probe", f)],
    [["readdir", "opendir"], (folder, options) => recordListing(folder, options?.recursive)],
  ];
  for (const [names, before] of calls) {
    for (const name of names) {
      spy(fs, name, before);
      spy(fs, `${name}Sync`, before);
      spy(fs.promises, name, before);
    }
  }
  spy(fs.realpathSync, "native", (file) => record("probe", file));
  spy(process, "dlopen", (_, file) => record("read", file));
  spy(process, "loadEnvFile", (file = ".env") => record("read", file));
  spy(Module, "_resolveFilename", (specifier, parent, _, options) => {
    for (const folder of options?.paths ?? [path.dirname(parent?.filename ?? "/")]) {
      tryResolution(specifier, folder);
    }
  });
  spy(Module.prototype, "_compile", (text, file) => isTheApps(String(file)) && recordImports(text, file));
  Module.syncBuiltinESMExports();
}

/**
 * The reads since the last call. Python knows the file being compiled by its content.
 * @param {string | undefined} compiled
 * @param {Buffer} source
 */
function takeReads(compiled, source) {
  const isSource = (/** @type {Read} */ [question, file, answer]) =>
    question === "read" &&
    file === compiled &&
    answer === createHash("sha256").update(source).digest("hex") &&
    answered.delete(question + file);
  const taken = reads.filter((read) => !isSource(read));
  reads = [];
  return taken;
}

/**
 * `require` as one of the app's packages sees it.
 * @param {string} name
 * @param {string} project
 * @param {string[][]} routes Chains of packages that depend on it; [] is the app itself.
 * @returns {NodeJS.Require}
 */
function packageLoader(name, project, routes) {
  for (const route of [...routes, []]) {
    try {
      let load = Module.createRequire(`${project}/`);
      for (const step of [...route, name]) {
        // By folder, since a package's `exports` may hide its package.json.
        const files = (load.resolve.paths(step) ?? []).map((folder) => `${folder}/${step}/package.json`);
        load = Module.createRequire(fs.realpathSync(files.find((file) => fs.existsSync(file)) ?? files[0]));
      }
      return load;
    } catch {
      // Try the next route.
    }
  }
  throw new SourceError(`${name} is needed and is not installed: add it to the app's packages`);
}

/**
 * Whether a loaded file is the app's own code.
 * @param {string} file
 */
function isTheApps(file) {
  return !file.includes("/node_modules/") && !file.startsWith(`${__dirname}/`);
}

/** @param {Record<string, string | undefined>} env */
function setEnvironment(env) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

/**
 * Runs the app's code apart from what other code, such as a Babel config, sets in the environment.
 * @template T
 * @param {() => T | Promise<T>} work
 * @returns {Promise<T>}
 */
async function inOwnEnvironment(work) {
  const shared = { ...process.env };
  setEnvironment(appsEnvironment ?? {});
  try {
    return await work();
  } finally {
    setEnvironment(shared);
  }
}

/**
 * Gives the process the app's folder and variables. Python sends a worker only one such pair.
 * @param {string} project
 * @param {Record<string, string>} env
 */
function enter(project, env) {
  if (appsEnvironment) return;
  appsEnvironment = env;
  // The compilers look at the environment as they load.
  swc();
  const scratch = os.tmpdir();
  setEnvironment(env);
  os.tmpdir = () => scratch; // Not through TMPDIR, which a plugin could write into a bundle.
  process.chdir(project);
  startRecording();
}

module.exports = { enter, inOwnEnvironment, isTheApps, packageLoader, record, takeReads };

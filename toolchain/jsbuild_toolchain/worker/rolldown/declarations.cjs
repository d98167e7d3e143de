// Checks a library's types and makes its declarations, with the workspace's own TypeScript.
"use strict";

const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");

/**
 * @typedef {object} Request Paths are absolute.
 * @property {string} typescript The package's folder.
 * @property {string} entry
 * @property {string} folder That of `config`.
 * @property {object} config A tsconfig.json.
 * @property {string} ignored Ambient declarations below it are no sources.
 * @property {Record<string, string>} generated Files that other actions made.
 *
 * @typedef {object} Problem
 * @property {string} message
 * @property {string} [id]
 * @property {number[]} [position]
 */

const ERROR = 1;
const NO_INPUTS = 18003;
const CHECKS = ["Syntactic", "Global", "Semantic", "Declaration"];

/**
 * The workspace, with the generated files in it.
 * @param {Record<string, string>} generated
 */
function disk(generated) {
  const stat = (/** @type {string} */ file) =>
    fs.existsSync(file) ? fs.statSync(file) : undefined;
  return {
    fileExists: (/** @type {string} */ file) => file in generated || Boolean(stat(file)?.isFile()),
    directoryExists: (/** @type {string} */ folder) =>
      Boolean(stat(folder)?.isDirectory()) ||
      Object.keys(generated).some((file) => file.startsWith(`${folder}/`)),
    readFile: (/** @type {string} */ file) =>
      generated[file] ??
      (stat(file)?.isFile() ? new TextDecoder().decode(fs.readFileSync(file)) : undefined),
    realpath: (/** @type {string} */ file) => (stat(file) ? fs.realpathSync(file) : file),
  };
}

/**
 * The entry, and the declarations that need no import.
 * @param {Request} request
 * @param {string[]} included
 */
function roots({ entry, ignored }, included) {
  return [entry, ...included.filter((f) => /\.d\.[cm]?ts$/.test(f) && !f.startsWith(ignored))];
}

/**
 * The errors of the first check that has any: later ones would only follow from them.
 * @param {any} program
 * @param {any[]} ofConfig
 * @returns {any[]}
 */
function check(program, ofConfig) {
  const errors = (/** @type {any[]} */ all) =>
    all.filter(({ category, code }) => category === ERROR && code !== NO_INPUTS);
  let found = errors(ofConfig);
  for (const name of CHECKS) {
    if (found.length === 0) found = errors(program[`get${name}Diagnostics`]());
  }
  return found;
}

/**
 * TypeScript up to version 6, which runs in Node.
 * @param {Request} request
 * @param {any} ts
 */
function inNode(request, ts) {
  const config = ts.parseJsonConfigFileContent(request.config, ts.sys, request.folder);
  const host = Object.assign(ts.createCompilerHost(config.options), disk(request.generated));
  const program = ts.createProgram(roots(request, config.fileNames), config.options, host);
  const problems = check(program, [...config.errors, ...program.getOptionsDiagnostics()]);
  /** @type {Record<string, string>} */
  const files = {};
  /** @type {(name: string, text: string, bom: unknown, fail: unknown, from: any[]) => void} */
  const keep = (_name, text, _bom, _fail, [source]) => void (files[source.fileName] = text);
  if (problems.length === 0) program.emit(undefined, keep, undefined, true);
  const errors = problems.map(({ file, start, code, messageText }) => {
    const at = start === undefined ? undefined : file?.getLineAndCharacterOfPosition(start);
    const message = `TS${code}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
    return { message, id: file?.fileName, position: at && [at.line + 1, at.character] };
  });
  return { errors, files };
}

/**
 * From version 7 it is a native program, which asks this process for each file.
 * @param {Request} request
 * @param {NodeJS.Require} load
 */
function native(request, load) {
  const { serverFS } = load("typescript/fs");
  const files = disk(request.generated);
  const getAccessibleEntries = (/** @type {string} */ folder) => {
    const all = fs.existsSync(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [];
    // Looking at any other entry would make an input of it: see _LISTED in declarations.py.
    const entries = all.filter((entry) => (entry.isFile() ? /\.[cm]?tsx?$/.test(entry.name) : entry.name !== ".git"));
    const named = (/** @type {(file: string) => boolean} */ test) =>
      entries.map(({ name }) => name).filter((name) => test(path.join(folder, name)));
    const symlinks = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => name);
    return { files: named(files.fileExists), directories: named(files.directoryExists), symlinks };
  };
  const { fakeStat: stat, noop } = serverFS;
  const api = new (load("typescript/sync").API)({
    cwd: request.folder,
    fs: { ...files, getAccessibleEntries, stat, writeFile: noop, removeFile: noop },
  });
  try {
    const config = api.parseJsonConfigFileContent(request.config, { configDirectory: request.folder });
    const program = api.createProgram(roots(request, config.fileNames), config.options);
    /** @type {(problem: any) => string} */
    const text = (problem) => [problem.text, ...(problem.messageChain ?? []).map(text)].join("\n  ");
    const problems = check(program, [...config.errors, ...program.getProgramDiagnostics()]);
    const errors = problems.map((problem) => {
      const { code, fileName: id, startPosition: at } = problem;
      return { message: `TS${code}: ${text(problem)}`, id, position: at && [at.line + 1, at.character] };
    });
    const emitted = errors.length > 0 ? [] : [...program.emitToString().outputFiles.values()];
    return { errors, files: Object.fromEntries(emitted.map((f) => [f.sourceFileName, f.text])) };
  } finally {
    api.close();
  }
}

/**
 * @param {Request} request
 * @returns {{errors: Problem[], files: Record<string, string>}} Declarations by their source.
 */
function declarations(request) {
  const load = createRequire(`${request.typescript}/`);
  const ts = load(load("./package.json").main ?? "typescript");
  if (ts.createProgram) return inNode(request, ts);
  if (!load("./package.json").exports["./sync"]) {
    throw new Error(`TypeScript ${ts.version} has no API: install 7.1 or later, or 6 or earlier`);
  }
  return native(request, load);
}

module.exports = { declarations };

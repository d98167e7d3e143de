// Joins a bundle's modules into one factory, without their dead code.
//
// Rolldown sees the true ES modules. Any other module keeps the factory that it was compiled to,
// outside the joined scope, and Rolldown sees a stub that runs it. So does a module of the base.
"use strict";

const { compile } = require("../compile.cjs");
const { codec } = require("../libraries.cjs");
const { Lines } = require("../text.cjs");
const { interop } = require("./interop.cjs");
const { JoinedMap } = require("./joined-map.cjs");
const { describeAll, rolldown } = require("./rolldown.cjs");

/**
 * @typedef {object} Part
 * @property {string} name For the variables that stand for it.
 * @property {boolean} effects Whether it runs even when nothing uses its exports.
 * @property {number[]} [imports] Indexes of parts. Absent for a module that is not joined.
 * @property {{code: string, mappings: string}} [joinable]
 * @property {{code: string, mappings: string, names: string[]}} [factory]
 */

const DEAD = "module:dead/nothing.js";

/**
 * A failed module throws again each time that it is required, as in Metro.
 * @param {string} $ The start of each name that no module uses.
 */
const runtime = ($) => `
function ${$}run(factory, module, needs) {
  try {
    factory(global, ${$}require, void 0, ${$}importAll, module, module.exports, needs);
  } catch (error) {
    Object.defineProperty(module, "exports", { get() { throw error; } });
    throw error;
  }
}
function ${$}load(id, module) {
  ${$}run(function () { module.exports = ${$}r(id); }, module);
}
function ${$}require(need) {
  return typeof need === "function" ? need() : ${$}r(need);
}
function ${$}importAll(need) {
  if (typeof need !== "function") return ${$}a(need);
  var value = need();
  return value && value.__esModule ? value : Object.assign({}, value, { default: value });
}`;

/** @param {string} id */
const indexOf = (id) => Number(/module:(\d+)\//.exec(id)?.[1] ?? -1);

/**
 * @param {Part[]} parts The first imports the entries.
 * @param {string} $
 */
function feed(parts, $) {
  const resolved = (/** @type {number} */ index) => ({
    id: `module:${index}/${parts[index].name}.${parts[index].joinable ? "js" : "cjs"}`,
    moduleSideEffects: parts[index].effects,
  });
  const code = (/** @type {number} */ index) => {
    const { joinable, imports } = parts[index];
    if (joinable) return joinable.code;
    if (!imports) return `${$}load(${$}${index}, module)`;
    const needs = imports.map((i, at) => (parts[i].imports ? `() => require("${at}")` : $ + i));
    return `${$}run(${$}${index}, module, [${needs}])`;
  };
  return {
    name: "jsbuild",
    resolveId(/** @type {string} */ specifier, /** @type {string=} */ importer) {
      const index = importer ? parts[indexOf(importer)].imports?.[Number(specifier)] : 0;
      return index === undefined ? { id: DEAD, moduleSideEffects: false } : resolved(index);
    },
    load: (/** @type {string} */ id) => (id === DEAD ? "export {}" : code(indexOf(id))),
  };
}

/**
 * @param {{minify: boolean, node: boolean}} request
 * @param {Buffer} source JSON of the parts.
 */
async function join({ minify, node }, source) {
  const text = source.toString();
  let $ = "$_";
  while (new RegExp(`${$.replace("$", "\\$")}(?:\\d|[ar]\\b|run|load|require|importAll)`).test(text)) $ += "_";
  /** @type {Part[]} */
  const parts = JSON.parse(text);
  const bundle = await rolldown({
    input: "entries",
    cwd: "/",
    platform: "neutral",
    plugins: [feed(parts, $), interop()],
    // In Metro, a name that is not exported is undefined. TypeScript's types often are.
    shimMissingExports: true,
    logLevel: "silent",
  });
  let chunk;
  try {
    const output = { codeSplitting: false, sourcemap: "hidden", sourcemapExcludeSources: true };
    [chunk] = (await bundle.generate({ ...output, comments: false, intro: runtime($) })).output;
  } catch (error) {
    const refused = describeAll(error);
    return { refused: refused.map((/** @type {any} */ e) => [indexOf(e.id ?? ""), e.message]) };
  } finally {
    await bundle.close();
  }

  const joined = chunk.code.replace(/^export \{\};\n?$(?![^])/m, "");
  const script = { kind: "script", language: "js", node, minify, helper: false, inlineRequires: false };
  /** @type {any} */
  const compiled = await compile(/** @type {any} */ (script), Buffer.from(joined));
  if (compiled.error) return compiled;

  const used = [...compiled.code.matchAll(new RegExp(`${$.replace("$", "\\$")}(\\d+)`, "g"))];
  const outside = [...new Set(used.map((match) => Number(match[1])))].sort((a, b) => a - b);
  const needs = outside.filter((index) => !parts[index].imports);
  const ids = needs.map((index, at) => `var ${$}${index}=${$}d[${at}];`).join("");
  const pieces = [`function(${$}g,${$}r,${$}i,${$}a,${$}m,${$}e,${$}d){${node ? '"use strict";' : ""}${ids}`];
  const map = new JoinedMap();
  map.add(pieces[0], []);
  for (const index of outside) {
    const { factory } = parts[index];
    if (!factory) continue;
    const head = `var ${$}${index}=`;
    pieces.push(`${head}${factory.code};`);
    /** @type {number[][][]} */
    const rows = codec().decode(factory.mappings);
    map.add(
      `${pieces.at(-1)}`,
      rows.map((segments, row) =>
        segments.map(([at, , line, column, name]) => {
          return [row ? at : at + head.length, index, line, column, factory.names[name]];
        }),
      ),
    );
  }
  pieces.push(`${compiled.code}}`);
  // There is no map when all the code is dead.
  map.add(`${pieces.at(-1)}`, chunk.map ? trace(compiled.map[0], chunk.map, parts) : []);
  const joinedParts = Object.entries(chunk.modules)
    .filter(([id, module]) => parts[indexOf(id)]?.joinable && module.renderedLength > 0)
    .map(([id]) => indexOf(id));
  return { code: pieces.join("\n"), needs, live: [...joinedParts, ...outside], ...map.finish() };
}

/**
 * Follows the compiled code back through Rolldown's output and each part to its source.
 * @param {string} mappings
 * @param {{mappings: string, sources: string[]}} joined
 * @param {Part[]} parts
 * @returns {import("./joined-map.cjs").Segment[][]}
 */
function trace(mappings, joined, parts) {
  /** @type {(text: string) => number[][][]} */
  const decode = codec().decode;
  const at = (/** @type {number[][]=} */ row, /** @type {number} */ column) =>
    row?.findLast((segment) => segment[0] <= column) ?? row?.[0];
  const joinedRows = decode(joined.mappings);
  const sources = joined.sources.map((id) => {
    const index = indexOf(id);
    const part = parts[index]?.joinable;
    return part && { index, code: part.code, rows: decode(part.mappings), lines: new Lines(part.code) };
  });
  const word = /[\w$]+/y;
  return decode(mappings).map((segments) =>
    segments.map(([column, , joinedLine, joinedColumn, named]) => {
      const [, source, line, partColumn] = at(joinedRows[joinedLine], joinedColumn) ?? [];
      const part = sources[source];
      const origin = part && at(part.rows[line], partColumn);
      if (!part || !origin) return [column, 0, 0, 0];
      word.lastIndex = part.lines.starts[line] + partColumn;
      const name = named === undefined ? undefined : word.exec(part.code)?.[0];
      return [column, part.index, origin[2], origin[3], name];
    }),
  );
}

module.exports = { join };

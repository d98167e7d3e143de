// A compiled file's second form: lowered, with its constants inlined, and still an ES module.
"use strict";

const { inlineConstants } = require("../constants.cjs");
const { Inliner } = require("../inlining.cjs");
const { codec } = require("../libraries.cjs");
const { followPreset } = require("../preset.cjs");
const { rewriteRequires } = require("../requires.cjs");
const { isTarget } = require("../scope.cjs");
const { Edits, Lines } = require("../text.cjs");

/** @import {DependencyKind, Mark, Node} from "../types" */
/** @import {Linkage} from "../imports.cjs" */
/** @import {Rewrite} from "../rewrite.cjs" */

const NEEDS_A_FACTORY = ["module", "exports", "eval", "__filename", "__dirname"];
const HAS_OWN_THIS = /^(?:Function|ClassBody)/;
// Comments on lines of their own are matched only to be passed over.
const TOKEN = /^[ \t]*(?:\/\/.*|\/\*[^]*?\*\/)|([\w$]+|["'`][\w$]*|[([{])/gm;

/**
 * Whether the file means the same as a true ES module as it does in Metro's CommonJS form.
 * @param {Rewrite} file
 * @param {Linkage} linkage
 */
function isTrueModule({ origin, scopes }, linkage) {
  if (!linkage.isModule || NEEDS_A_FACTORY.some((name) => scopes.free.has(name))) return false;
  if (scopes.declared.has("require")) return false;
  if (origin.flow && /\benum\s+[\w$]+\s*(?:of\b|\{)/.test(origin.source)) return false;
  return [...linkage.imported].every(([local, [, name]]) =>
    (scopes.top.get(local)?.references ?? []).every(
      (use) => !isTarget(use) && !(name === "*" && needsPlainExports(use)),
    ),
  );
}

/** @param {Node} use Of a namespace. */
function needsPlainExports(use) {
  const { object, property } = use.parent;
  return object === use && (isTarget(use.parent) || property.name === "__esModule");
}

/**
 * The names that the file calls as `all.name()`, where `all` may be a namespace. Joined, such a
 * call gets no `this`, or one without the exports that nothing else names.
 * @param {Rewrite} file
 * @param {Linkage} linkage
 */
function namespaceCalls({ scopes }, linkage) {
  const isDynamic = scopes.notable.some(({ type }) => type === "ImportExpression");
  const imported = [...linkage.imported.keys()].flatMap((local) => scopes.top.get(local)?.references ?? []);
  return (isDynamic ? scopes.pending : imported)
    .map(({ parent }) => parent)
    .filter((member) => member.parent?.callee === member && member.parent.type === "CallExpression")
    .flatMap(({ property }) => property?.name ?? []);
}

/**
 * The names of the exported functions that read their own `this`.
 * @param {Rewrite} file
 * @param {Linkage} linkage
 */
function exportedMethods({ scopes, edits }, linkage) {
  /** @type {(node: Node) => boolean} */
  const below = (node) => scopes.keys[node.type].flatMap((key) => node[key] ?? []).some(readsThis);
  /** @type {(node: Node) => boolean} */
  const readsThis = (node) =>
    node?.type === "ThisExpression" || (node && !HAS_OWN_THIS.test(node.type) && below(node));
  return [...linkage.exported].flatMap(([name, local]) => {
    const declaration = typeof local === "string" ? scopes.top.get(local)?.id.parent : undefined;
    const value = declaration?.init ?? declaration;
    const may = value?.type.startsWith("Function") && edits.text.slice(value.start, value.end).includes("this");
    return may && below(value) ? [name] : [];
  });
}

/**
 * JSON of the code, its mappings, `calls` and `methods`, or "" for a file that only works as a factory.
 * Each specifier in the code is an index into `dependencies`, or "-1" for one that proved dead.
 * @param {Rewrite} compiled
 * @param {Linkage} linkage
 * @param {{specifier: string, kind: DependencyKind}[]} dependencies
 * @param {(offset: number) => number} toSource
 * @param {Lines} sourceLines
 */
function joinable(compiled, linkage, dependencies, toSource, sourceLines) {
  if (!isTrueModule(compiled, linkage)) return "";
  const indexes = new Map(dependencies.map((d, index) => [`${d.kind} ${d.specifier}`, index]));
  /** @type {Rewrite} The same syntax tree, with edits of its own. */
  const file = Object.create(compiled);
  file.edits = new Edits(compiled.edits.text);
  file.require = `${file.prefix}require`;
  file.importAll = "import";
  file.id = (specifier, written, at) => {
    compiled.id(specifier, written, at);
    const mark = /** @type {Mark & {type: "dependency"}} */ (compiled.marks.at(-1));
    if (mark.kind === "weak") return file.ids;
    return `"${indexes.get(`${mark.kind} ${mark.specifier}`) ?? -1}"`;
  };
  file.load = (specifier, kind, at) => `require(${file.id(specifier, kind, at)})`;
  inlineConstants(file);
  followPreset(file);
  rewriteRequires(file, new Inliner(file, linkage.inliner.exported));
  for (const { source, end } of /** @type {Node[]} */ (file.scopes.program.body)) {
    if (!source) continue;
    file.edits.replace(source.start, end, `${file.id(source.value, "import", source.start)};`);
  }
  const { code, back } = file.edits.apply();
  // Such a name stands for one of a factory's arguments.
  if (code.includes(file.prefix)) return "";

  const lines = new Lines(code);
  /** @type {number[][][]} */
  const rows = lines.starts.map(() => []);
  let last = -1;
  for (const { 1: token, index } of code.matchAll(TOKEN)) {
    const origin = token ? toSource(back(index)) : -1;
    if (origin < 0) continue;
    const [row, line] = [lines.lineOf(index), sourceLines.lineOf(origin)];
    if (origin === last && rows[row].length > 0) continue;
    rows[row].push([index - lines.starts[row], 0, line, origin - sourceLines.starts[line]]);
    last = origin;
  }
  const [calls, methods] = [namespaceCalls(compiled, linkage), exportedMethods(compiled, linkage)];
  return JSON.stringify({ code, mappings: codec().encode(rows), calls: [...new Set(calls)], methods });
}

module.exports = { joinable };

// Where SWC's output differs from that of React Native's Babel preset, makes it the same.
"use strict";

const { regexpu } = require("./libraries.cjs");
const { declarationOf, isTarget, memberName } = require("./scope.cjs");
const { SourceError } = require("./text.cjs");

/** @import {Node} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */

// No string of JavaScript's own can hold a bare line break.
const ATTRIBUTE_OF_LINES = /(?<==\s*)(?:"[^"\n]*|'[^'\n]*)(?<!\\)\n/y;
const TEXT = /(?<=[>}])/y;
const STATIC_FIELD = /(?<=\bstatic +(?:\w+ +)*)/y;

/** @param {Rewrite} file */
function followPreset(file) {
  if (file.request.node) return;
  for (const node of file.scopes.notable) {
    if (node.regex) lowerRegExp(file, node);
    else if (typeof node.value === "string") tidyJsxString(file, node);
    else if (node.type === "AssignmentExpression") defineStaticField(file, node);
    else if (node.callee?.name === "createReactClass") addDisplayName(file, node);
  }
  for (const { id, kind, references } of file.scopes.changed) {
    if (kind !== "var" || !wasConstant(file, id)) continue;
    for (const use of references.filter(isTarget)) file.refuseWrite(use);
  }
}

/**
 * @param {Rewrite} file
 * @param {Node} node
 */
function tidyJsxString(file, node) {
  const property = node.parent.type === "ArrayExpression" ? node.parent.parent : node.parent;
  if (file.isWritten(node, ATTRIBUTE_OF_LINES)) {
    file.replace(node, JSON.stringify(node.value.replace(/\n\s+/g, " ")));
  } else if (property.key?.name === "children" && file.isWritten(node, TEXT)) {
    file.replace(node, JSON.stringify(node.value.replaceAll("\t", " ")));
  }
}

/**
 * A function's own `name` and `length` cannot be assigned to.
 * @param {Rewrite} file
 * @param {Node} node
 */
function defineStaticField(file, { left }) {
  if (!file.isWritten(left.property, STATIC_FIELD)) return;
  const attributes = "{configurable:true,writable:true,enumerable:true}";
  file.edits.insert(left.start, `${file.builtIn("Object")}.defineProperty(`);
  file.edits.insert(left.object.end, `,"${memberName(left)}",${attributes})`);
}

/**
 * @param {Rewrite} file
 * @param {Node} call
 */
function addDisplayName(file, { parent, arguments: [members] }) {
  const holder = parent.id ?? parent.key ?? parent.left;
  const name = holder?.name ?? memberName(holder);
  // A `displayName` of its own comes later, and wins.
  if (!name || !members?.properties) return;
  file.edits.insert(members.start + 1, `displayName:${JSON.stringify(name)},`);
}

/**
 * Whether lowering has made this `var` of a `const`. It may also have numbered the name.
 * @param {Rewrite} file
 * @param {Node} id
 */
function wasConstant(file, id) {
  if (!file.isWritten(declarationOf(id), /const\b/y)) return false;
  // SWC's own variables have no place in the source, and may seem to have a neighbour's.
  return file.origin.written.startsWith(id.name.replace(/\d+$/, ""), file.origin.toWritten(id.start));
}

/**
 * Hermes knows the `u` flag, but not `v`, and older versions throw on `\p{...}`.
 * @param {Rewrite} file
 * @param {Node} node
 */
function lowerRegExp(file, node) {
  let { pattern, flags } = node.regex;
  const isLowered = flags.includes("v") || (flags.includes("u") && /\\p\{/i.test(pattern));
  try {
    // No parser so far has looked inside it, and one bad pattern makes Hermes refuse the bundle.
    if (!isLowered && file.request.firstParty) RegExp(pattern, flags);
    if (!isLowered) return;
    pattern = regexpu()(pattern, flags, {
      unicodePropertyEscapes: "transform",
      unicodeSetsFlag: "transform",
      onNewFlags: (/** @type {string} */ changed) => (flags = changed),
    });
  } catch (error) {
    throw new SourceError(/** @type {Error} */ (error).message, node.start);
  }
  file.replace(node, `/${pattern}/${flags}`);
}

module.exports = { followPreset };

// Code may use a built-in only to see whether it throws, as in `try { decodeURIComponent(text) }`.
// The minifier takes the built-ins that it knows for harmless, and would drop such a use.
"use strict";

const { isTarget } = require("./scope.cjs");

/** @import {Node} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */

const BUILT_IN = /^(?!NaN$|Infinity$)[A-Z]|^(?:de|en)codeURI/;

/**
 * Whether its result is thrown away, or its failure is caught.
 * @param {Node} id
 */
function isProbe(id) {
  let node = id;
  while (node.parent.object === node || node.parent.callee === node) node = node.parent;
  if (node.parent.type === "ExpressionStatement" || node.parent.operator === "void") return true;
  for (; node.parent && !node.type.includes("Function"); node = node.parent) {
    if (node.parent.block === node) return true;
  }
  return false;
}

/**
 * Hides the names of such built-ins. Of two equal edits the first wins, so this goes last.
 * @param {Rewrite} file
 */
function keepProbes(file) {
  for (const [name, uses] of file.scopes.free) {
    if (!BUILT_IN.test(name)) continue;
    for (const id of uses) {
      if (!isTarget(id) && isProbe(id)) file.replace(id, file.mark({ type: "global", name }));
    }
  }
}

module.exports = { keepProbes };

// Two things that lowering gets wrong in a loop whose closures capture a variable. SWC makes a
// function of the body, which traps its `var`s. And Hermes has one `catch` variable for all rounds.
"use strict";

const { Analysis, boundNames, parse } = require("./scope.cjs");
const { Edits } = require("./text.cjs");

/** @import {Node, Stage} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */

const HOLDS_VARS = /Function|^(?:Program|StaticBlock)$/;
const LOOP = /^(?:For|ForIn|ForOf|While|DoWhile)Statement$/;

/**
 * The function, or the like, that a node is directly in.
 * @param {Node} node
 */
function holderOf(node) {
  do node = node.parent;
  while (!HOLDS_VARS.test(node.type));
  return node;
}

/** @param {Node} node */
function isInLoop(node) {
  for (; !HOLDS_VARS.test(node.type); node = node.parent) {
    if (LOOP.test(node.parent.type) && node.parent.body === node) return true;
  }
  return false;
}

/**
 * @param {Node | undefined} node
 * @returns {boolean}
 */
function isInLoopFunction(node) {
  return Boolean(node) && (/^_loop\d*$/.test(node.id?.name) || isInLoopFunction(node.parent));
}

/** @param {Node} clause */
function isSharedByRounds(clause) {
  const isCaptured = (/** @type {Node} */ use) => holderOf(use) !== holderOf(clause);
  return isInLoop(clause) && clause.param.declares?.references.some(isCaptured);
}

/**
 * Whether a lowered file has either fault. Few do, so the rest are lowered in one pass.
 * @param {Rewrite} file
 */
function hasBrokenLoop(file) {
  const { catches, declarations } = file.scopes;
  const isTrapped = (/** @type {Node} */ node) =>
    isInLoopFunction(node) && file.isWritten(node, /var\b/y);
  const hasLoopFunction = file.edits.text.includes("_loop");
  return catches.some(isSharedByRounds) || (hasLoopFunction && declarations.some(isTrapped));
}

/**
 * Takes `var` out of the bodies of loops, and gives each `catch` in one a `let`.
 * @param {string} code JavaScript that is not lowered yet.
 * @returns {Stage}
 */
function mendLoops(code) {
  const { catches, declarations, declared, free } = new Analysis(parse(code));
  const edits = new Edits(code);
  let caught = "caught";
  while (declared.has(caught) || free.has(caught)) caught += "_";
  for (const { param, body } of catches.filter(isInLoop)) {
    edits.insert(param.start, `${caught}){let `);
    edits.replace(param.end, body.start, `=${caught};`);
    edits.insert(body.end, "}");
  }
  for (const node of declarations) {
    if (node.kind !== "var" || !isInLoop(node)) continue;
    const isHead = node.parent.left === node;
    edits.replace(node.start, node.start + "var".length, isHead ? "" : "(");
    if (!isHead) edits.insert(node.declarations.at(-1).end, ")");
    const holder = holderOf(node);
    const names = node.declarations.flatMap((/** @type {Node} */ { id }) => boundNames(id));
    edits.insert(holder.type === "Program" ? code.length : holder.end - 1, `\nvar ${names};`);
  }
  return edits.apply();
}

module.exports = { hasBrokenLoop, mendLoops };

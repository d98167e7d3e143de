// Rewrites, before lowering, what would come out wrong:
// - SWC makes a function of a loop's body where a closure needs it, which traps the body's `var`s.
//   It also takes a `break` for one out of that function, unless it is in an inner loop or `switch`.
//   And it overlooks a closure in the loop's pattern, as in `for (const {a, b = () => a} of c)`.
// - Hermes has one `catch` variable for all rounds of a loop.
// - SWC gives the outer `this` to an arrow like the one in `m(a = (...b) => this.c) {}`.
// - SWC does not lower the `a.#b` of `a.#b.#c`.
// - SWC does not carry the shorthand `{arguments}` into the functions that it makes.
// - SWC keeps an object that uses `super` in a variable, which it may declare in the wrong function.
"use strict";

const { Analysis, boundNames, parse } = require("./scope.cjs");
const { Edits } = require("./text.cjs");

/** @import {Node, Stage} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */

const HOLDS_VARS = /Function|^(?:Program|StaticBlock)$/;
const FUNCTION_AS_DEFAULT = /\? arguments\[\d+\] : [^;]*\bfunction ?\(/;
// Such a file is mended at once: where the names are two classes', a first try would crash SWC.
const PRIVATE_OF_PRIVATE = /\.#[\w$]+(?:[\s!)]| as [^;)]*\))*\.#/;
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
 * Whether a declaration is the head of a `for`-`in` or -`of`, and may hold a function.
 * @param {Node} node
 * @param {string} code
 */
function isHeadWithClosure(node, code) {
  return node.parent.left === node && /=>|\bfunction\b/.test(code.slice(node.start, node.end));
}

/**
 * Whether a node calls a lowered async function with no `this`, though its body may read one.
 * @param {Node} node
 * @param {string} code
 */
function dropsThis({ callee }, code) {
  return callee?.arguments?.[0]?.generator && /\bthis\b/.test(code.slice(callee.start, callee.end));
}

/**
 * The object or class body that a `super` belongs to.
 * @param {Node} node
 */
function homeOf(node) {
  while (node.type !== "ClassBody" && node.type !== "FunctionExpression") node = node.parent;
  return node.type === "ClassBody" ? node : node.parent.parent;
}

/**
 * Whether making an object may `await` or `yield`.
 * @param {Node} object
 * @param {string} code
 */
function suspends({ properties }, code) {
  return properties.some((/** @type {Node} */ { start, end, value }) =>
    /\b(?:await|yield)\b/.test(code.slice(start, /Function/.test(value?.type) ? value.start : end)),
  );
}

/** @param {Analysis["free"]} free */
function shorthandArguments(free) {
  return free.get("arguments")?.filter(({ parent }) => parent.shorthand) ?? [];
}

/**
 * Whether a lowered file may have one of the faults. Few do, so the rest are lowered in one pass.
 * @param {Rewrite} file
 */
function needsMending(file) {
  const { catches, declarations, declared, free, notable, privates } = file.scopes;
  const isTrapped = (/** @type {Node} */ node) =>
    isInLoopFunction(node) && file.isWritten(node, /var\b/y);
  const { text } = file.edits;
  return (
    privates.length > 0 ||
    shorthandArguments(free).length > 0 ||
    (/\b_obj\d* = \{/.test(text) && /\bsuper\s*[.[]/.test(file.origin.written)) ||
    catches.some(isSharedByRounds) ||
    declarations.some((node) => isHeadWithClosure(node, text)) ||
    (text.includes("_loop") && (text.includes('"break|') || declarations.some(isTrapped))) ||
    (declared.has("_this") &&
      (FUNCTION_AS_DEFAULT.test(text) || notable.some((node) => dropsThis(node, text))))
  );
}

/**
 * Whether it is among the parameters of a function whose `this` can be read there.
 * @param {Node} node
 */
function isInParameters(node) {
  while (node.parent && !/^Function|^ClassBody/.test(node.parent.type)) node = node.parent;
  return node.parent?.params?.includes(node) && node.parent.parent.kind !== "constructor";
}

/**
 * @param {string} code JavaScript that is not lowered yet.
 * @returns {Stage}
 */
function mend(code) {
  const { arrows, breaks, catches, declarations, declared, free, privates, supers } =
    new Analysis(parse(code));
  const edits = new Edits(code);
  let spare = "caught";
  while (declared.has(spare) || free.has(spare)) spare += "_";
  for (const { param, body } of catches.filter(isInLoop)) {
    edits.insert(param.start, `${spare}){let `);
    edits.replace(param.end, body.start, `=${spare};`);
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
  for (const node of declarations) {
    if (node.kind === "var" || !isHeadWithClosure(node, code)) continue;
    const { body } = node.parent;
    edits.replace(node.start, node.end, `const ${spare}`);
    edits.insert(body.start, `{${code.slice(node.start, node.end)}=${spare};`);
    edits.insert(body.end, "}");
  }
  for (const { start } of breaks.filter(isInLoop)) edits.insert(start, "for(;;)");
  for (const { start, end } of arrows.filter(isInParameters)) {
    if (/\bsuper\b/.test(code.slice(start, end))) continue;
    edits.insert(start, "(function(){return ");
    edits.insert(end, "}).apply(this,arguments)");
  }
  for (const { object } of privates) {
    if (object.property?.type !== "PrivateIdentifier") continue;
    edits.insert(object.start, "(0,");
    edits.insert(object.end, ")");
  }
  for (const home of new Set(supers.map(homeOf))) {
    if (home.type !== "ObjectExpression" || suspends(home, code)) continue;
    // In place of its braces, so as to stay inside what is inserted around it.
    edits.replace(home.start, home.start + 1, "(()=>{return {");
    edits.replace(home.end - 1, home.end, "}})()");
  }
  for (const { start } of shorthandArguments(free)) edits.insert(start, "arguments:");
  return edits.apply();
}

module.exports = { PRIVATE_OF_PRIVATE, needsMending, mend };

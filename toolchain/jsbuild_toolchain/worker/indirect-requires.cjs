// For Node: bundles the modules that a file names plainly, but not in `require("literal")`.
// The calls stay as they are written, and find the bundled module at run time.
"use strict";

const { initialValue, memberName } = require("./scope.cjs");

/** @import {Node} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */

/** @param {Rewrite} file */
function bundleIndirectRequires(file) {
  const { free, top } = file.scopes;
  const direct = free.get("require") ?? [];
  const methods = (free.get("module") ?? []).map((id) => id.parent);
  const indirect = [
    ...methods.filter((member) => memberName(member) === "require"),
    ...[...top.values()].flatMap((one) => (isOwnRequire(initialValue(one)) ? one.references : [])),
  ];
  for (const callee of direct) bundle(file, callee, besideFile);
  for (const callee of indirect) bundle(file, callee, (node) => text(node) ?? besideFile(node));
}

/**
 * @param {Rewrite} file
 * @param {Node} callee
 * @param {(argument: Node) => string | undefined} specifierOf
 */
function bundle(file, callee, specifierOf) {
  const argument = callee.parent.callee === callee && callee.parent.arguments[0];
  const specifier = argument && specifierOf(argument);
  if (!specifier || file.isHelper(specifier)) return;
  // Reading the id is what makes it a dependency, unless the call is dead code.
  const id = file.id(specifier, "require", argument.start, true);
  file.edits.insert(argument.end, `,${id}`);
}

/**
 * Whether it is `createRequire(import.meta.url)` or `createRequire(__filename)`.
 * @param {Node | undefined} call
 */
function isOwnRequire(call) {
  if (!/createRequire/.test(calledName(call))) return false;
  const [from] = call?.arguments ?? [];
  return from?.name === "__filename" || from?.object?.type === "MetaProperty";
}

/**
 * The relative path of `__dirname + "/x"`, `${__dirname}/x` or `path.join(__dirname, "x")`.
 * @param {Node} node
 */
function besideFile(node) {
  /** @type {Array<string | undefined>} */
  let rest = [];
  if (node.operator === "+" && node.left?.name === "__dirname") rest = [text(node.right)];
  else if (node.quasis?.length === 2 && node.expressions[0].name === "__dirname") {
    rest = node.quasis[0].value.raw ? [] : [node.quasis[1].value.cooked];
  } else if (/^(?:join|resolve)$/.test(calledName(node)) && node.arguments[0]?.name === "__dirname") {
    rest = ["", ...node.arguments.slice(1).map(text)];
  }
  const path = rest.join("/");
  return path.startsWith("/") && !rest.includes(undefined) ? `.${path}` : undefined;
}

/** @param {Node | undefined} call */
function calledName(call) {
  return (call?.callee && (memberName(call.callee) ?? call.callee.name)) ?? "";
}

/** @param {Node} node */
function text(node) {
  return node.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}

module.exports = { bundleIndirectRequires };

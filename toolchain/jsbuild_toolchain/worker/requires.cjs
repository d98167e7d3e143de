// Turns `require` and `import()` into calls with ids, by Metro's rules.
"use strict";

const { evaluate, memberName } = require("./scope.cjs");
const { SourceError } = require("./text.cjs");

/** @import {Node} from "./types" */
/** @import {Inliner} from "./inlining.cjs" */
/** @import {Rewrite} from "./rewrite.cjs" */

const DEFERS = /Function|^(?:If|Try|Switch|Conditional|Logical|ImportExpression|PropertyDefinition)/;
// `require.resolve` of any other file wants a path to read, and not a module.
const DATA_FILE = /\.(?!(?:[cm]?[jt]s|[jt]sx|json|node)$)\w+$/;
const CONTEXT_MODES = ["sync", "eager", "lazy", "lazy-once"];

/**
 * Whether a failure is caught: in the nearest block being a `try`, or by a promise's handler.
 * @param {Node} node
 */
function isOptional(node) {
  for (let call = node; call.parent.object === call; ) {
    const member = call.parent;
    call = member.parent;
    if (call.callee !== member) break;
    const handler = call.arguments[["catch", "then"].indexOf(memberName(member) ?? "")];
    if (handler && handler.raw !== "null" && handler.name !== "undefined") return true;
  }
  for (let statements = 0; node.parent && statements < 3; node = node.parent) {
    if (node.type === "BlockStatement") return node.parent.block === node;
    if (/(?:Statement|Declaration)$/.test(node.type)) statements++;
  }
  return false;
}

/**
 * Whether a failure is left to run time. For Node it is, unless the file cannot load at all.
 * @param {Rewrite} file
 * @param {Node} node
 */
function mayFail(file, node) {
  for (let outer = node; file.request.node && outer; outer = outer.parent) {
    if (DEFERS.test(outer.type)) return true;
  }
  return isOptional(node);
}

/**
 * @param {Rewrite} file
 * @param {Node | undefined} node
 */
function valueOf(file, node) {
  return node && evaluate(node, (part) => file.values.get(part));
}

/**
 * @param {Rewrite} file
 * @param {Inliner} inliner
 */
function rewriteRequires(file, inliner) {
  for (const id of file.scopes.free.get("require") ?? []) {
    const { parent } = id;
    if (parent.type === "CallExpression" && parent.callee === id) {
      if (inlineRequire(file, parent, inliner) || rewriteCall(file, parent)) continue;
    } else if (parent.object === id && parent.parent.callee === parent) {
      if (rewriteMethod(file, parent.parent, memberName(parent))) continue;
    }
    file.replace(id, file.require);
  }
  inliner.finish();
  for (const node of file.scopes.notable) {
    if (node.type === "ImportExpression") rewriteImport(file, node);
    else if (node.type === "MetaProperty") rewriteImportMeta(file, node);
    else if (node.type === "AwaitExpression") refuseTopLevel(node);
    else if (node.callee?.name === "require" && node.callee.binding) {
      // SWC does not see that the file has a `require` of its own.
      if (file.isHelper(String(node.arguments[0]?.value))) rewriteCall(file, node);
    }
  }
}

/**
 * @param {Rewrite} file
 * @param {Node} call
 */
function rewriteCall(file, call) {
  const [argument] = call.arguments;
  const specifier = valueOf(file, argument);
  if (typeof specifier === "string" && (call.arguments.length === 1 || file.request.node)) {
    file.replace(call, file.load(specifier, "require", argument.start, mayFail(file, call)));
  } else if (file.request.node) {
    return false;
  } else {
    const line = file.mark({ type: "computed", at: call.start });
    const message = `"Dynamic require defined at line "+${line}+"; not supported by Metro"`;
    file.replace(call, `function(){throw ${file.builtIn("Error")}(${message})}()`);
  }
  return true;
}

/**
 * @param {Rewrite} file
 * @param {Node} call
 * @param {Inliner} inliner
 */
function inlineRequire(file, call, inliner) {
  const [argument] = call.arguments;
  const specifier = argument?.value;
  if (typeof specifier !== "string" || call.arguments.length > 1) return false;
  if (!inliner.applies(specifier)) return false;
  const read = (/** @type {Node} */ use) =>
    file.load(specifier, "require", argument.start, use === call ? mayFail(file, use) : isOptional(use));
  inliner.put(call, { specifier, read });
  return true;
}

/**
 * @param {Rewrite} file
 * @param {Node} call
 * @param {string | undefined} method
 */
function rewriteMethod(file, call, method) {
  const [argument] = call.arguments;
  const specifier = valueOf(file, argument);
  const named = typeof specifier === "string" && call.arguments.length === 1;
  if (method === "context") rewriteContext(file, call);
  else if (method === "resolve" && file.request.node && named && !DATA_FILE.test(specifier)) {
    const id = file.id(specifier, "require", argument.start, mayFail(file, call));
    file.replace(call, `${file.require}.resolve(${id})`);
  } else if (method !== "resolveWeak" && method !== "unstable_importMaybeSync") return false;
  else if (!named) file.refuse(call, `require.${method} needs one string, known at build time`);
  else if (method === "resolveWeak") {
    file.replace(call, file.id(specifier, "weak", argument.start, isOptional(call)));
  } else {
    const id = file.id(specifier, "import", argument.start, isOptional(call));
    file.replace(call, `${file.importAll}(${id})`);
  }
  return true;
}

/**
 * @param {Rewrite} file
 * @param {Node} call
 */
function rewriteContext(file, call) {
  const [folder, recursive = true, filter = { pattern: ".*", flags: "" }, mode = "sync", extra] =
    call.arguments.map((/** @type {Node} */ node) =>
      node.name === "undefined" ? undefined : (node.regex ?? valueOf(file, node) ?? null),
    );
  const known = typeof valueOf(file, call.arguments[0]) === "string" && extra === undefined;
  if (!known || typeof recursive !== "boolean" || !filter?.pattern || !CONTEXT_MODES.includes(mode)) {
    const modes = CONTEXT_MODES.join(", ");
    const form = `a folder, a boolean, a /pattern/ and a mode (${modes})`;
    return file.refuse(call, `require.context takes ${form}, all known at build time`);
  }
  const specifier = JSON.stringify([folder, recursive, filter.pattern, filter.flags, mode]);
  file.replace(call, file.load(specifier, "context", call.arguments[0].start, isOptional(call)));
}

/**
 * @param {Rewrite} file
 * @param {Node} node
 */
function rewriteImport(file, node) {
  const { source } = node;
  const specifier = valueOf(file, source);
  const promise = file.builtIn("Promise");
  if (typeof specifier === "string") {
    const id = file.id(specifier, "import", source.start, mayFail(file, node));
    const namespace = `${file.importAll}(${id})`;
    // Metro runs the module at once; Node, after the code that imports it.
    file.replace(
      node,
      file.request.node
        ? `${promise}.resolve().then(()=>${namespace})`
        : `new ${promise}(resolve=>resolve(${namespace}))`,
    );
  } else if (file.request.node) {
    const namespace = `${file.helper("_interop_require_wildcard")}(${file.require}(name))`;
    file.edits.replace(node.start, source.start, `${promise}.resolve(\`\${`);
    file.edits.replace(source.end, node.end, `}\`).then(name=>${namespace})`);
  } else file.refuse(node, "import() needs a string that is known at build time");
}

/**
 * @param {Rewrite} file
 * @param {Node} node
 */
function rewriteImportMeta(file, node) {
  const [filename, dirname] = [`${file.prefix}filename`, `${file.prefix}dirname`];
  if (!file.request.node) {
    const cure = "Give the bundle a `define` for it, such as import.meta.env: '{}'";
    return file.refuse(node, `Hermes has no import.meta. ${cure}`);
  }
  const url = `"file://"+encodeURI(${filename}).replace(/[#?]/g,encodeURIComponent)`;
  file.replace(node, `{url:${url},filename:${filename},dirname:${dirname}}`);
}

/** @param {Node} expression */
function refuseTopLevel(expression) {
  let node = expression;
  while (node && !node.type.includes("Function")) node = node.parent;
  if (node) return;
  const message = "a bundled module cannot use await outside a function: move it into one";
  throw new SourceError(message, expression.start);
}

module.exports = { isOptional, rewriteRequires };

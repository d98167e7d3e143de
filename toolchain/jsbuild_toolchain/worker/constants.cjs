// Puts in what is known at build time, so that the minifier can drop the dead branches.
"use strict";

const { initialValue, isTarget, memberName } = require("./scope.cjs");

/** @import {Node} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */

/** @param {Rewrite} file */
function inlineConstants(file) {
  const { platform, keepConsole } = file.request;
  inlineDefinitions(file);
  if (platform) for (const node of file.scopes.notable) inlinePlatform(file, node, platform);
  if (keepConsole) removeConsole(file, keepConsole);
}

/** @param {Rewrite} file */
function inlineDefinitions(file) {
  // Of two edits that start together the longer wins, so `a.b` goes before `a`.
  for (const [name, expression] of Object.entries(file.request.define ?? {})) {
    const [root, ...members] = name.split(".");
    const roots =
      root === "import"
        ? file.scopes.notable.filter((node) => node.type === "MetaProperty")
        : (file.scopes.free.get(root) ?? []);
    for (let node of roots) {
      for (const member of root === "import" ? members.slice(1) : members) {
        node = node?.parent.object === node && memberName(node?.parent) === member && node.parent;
        if (!node) break;
      }
      if (!node || isTarget(node)) continue;
      // A fallback for a missing global does not make it exist.
      if (node.parent.operator === "typeof" && expression.startsWith(`globalThis.${name}??`)) continue;
      file.replace(node, `${expression}\n`);
      try {
        file.values.set(node, JSON.parse(expression));
      } catch {
        file.values.set(node, /^'[^'\\]*'$/.test(expression) ? expression.slice(1, -1) : undefined);
      }
    }
  }
}

/**
 * @param {Rewrite} file
 * @param {Node} node
 * @param {string} platform
 */
function inlinePlatform(file, node, platform) {
  if (memberName(node) === "OS" && isPlatform(file, node.object) && !isTarget(node)) {
    file.replace(node, JSON.stringify(platform));
    file.values.set(node, platform);
  }
  if (memberName(node.callee) !== "select" || !isPlatform(file, node.callee.object)) return;
  /** @type {Node[] | undefined} */
  const choices = node.arguments[0]?.properties;
  if (!choices?.every((choice) => choice.kind === "init" && !choice.computed)) return;
  const choice = [platform, "native", "default"]
    .map((name) => choices.find(({ key }) => (key.name ?? key.value) === name))
    .find(Boolean);
  if (!choice) return file.replace(node, "void 0");
  const { value } = choice;
  const keyword = `${value.async ? "async " : ""}function${value.generator ? "*" : ""}`;
  choice.shorthand = false;
  file.edits.replace(node.start, value.start, `(0,${choice.method ? keyword : ""}`);
  file.edits.replace(value.end, node.end, ")");
}

/**
 * The forms that Metro takes for React Native's `Platform`.
 * @param {Rewrite} file
 * @param {Node} node
 */
function isPlatform(file, node) {
  if (file.request.anyPlatform && node.type === "Identifier") return node.name === "Platform";
  if (node.type === "Identifier") {
    if (node.binding?.kind !== "import") return isTopLevel(node, "Platform");
    return importedName(file, node) === "Platform";
  }
  if (memberName(node) !== "Platform") return false;
  const { object } = node;
  if (object.binding?.kind === "import") return importedName(file, object) === "*";
  if (isTopLevel(object, "React") || isTopLevel(object, "ReactNative")) return true;
  const call = (object.binding?.top && initialValue(object.binding)) || object;
  const specifier = call.callee?.name === "require" && call.arguments[0]?.value;
  return specifier === "react-native";
}

/**
 * @param {Node} node
 * @param {string} name
 */
function isTopLevel(node, name) {
  return node.type === "Identifier" && node.name === name && (node.binding?.top ?? true);
}

/**
 * The export of "react-native" that an imported name stands for.
 * @param {Rewrite} file
 * @param {Node} id
 */
function importedName(file, id) {
  for (const statement of file.scopes.program.body) {
    if (statement.type !== "ImportDeclaration") continue;
    for (const { local, imported } of statement.specifiers) {
      if (local.name !== id.name) continue;
      if (statement.source.value !== "react-native") return undefined;
      return imported ? imported.name : "*";
    }
  }
  return undefined;
}

/**
 * What babel-plugin-transform-remove-console does, without its cost on every file that logs.
 * @param {Rewrite} file
 * @param {string[]} kept
 */
function removeConsole(file, kept) {
  const nothing = "function(){}";
  const isCalled = (/** @type {Node} */ node) =>
    node.parent.type === "CallExpression" && node.parent.callee === node && !node.parent.optional;
  for (const { parent: method } of file.scopes.free.get("console") ?? []) {
    if (method.object?.name !== "console" || method.optional) continue;
    if (kept.includes(method.property.name)) continue;
    const { parent } = method;
    if (isCalled(method)) file.replace(parent, "void 0");
    else if (parent.type === "MemberExpression") {
      const name = parent.object === method && isCalled(parent) && memberName(parent);
      if (name === "call" || name === "apply") file.replace(parent.parent, "void 0");
      if (name === "bind") file.replace(parent.parent, nothing);
    } else if (!isTarget(method)) file.replace(method, nothing);
    else if (parent.type === "AssignmentExpression") file.replace(parent.right, nothing);
  }
}

module.exports = { inlineConstants };

// SWC compiles a Flow enum as TypeScript's, which has no `cast`, `isValid`, `members` or `getName`.
"use strict";

/** @import {Node} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */
/** @import {Linkage} from "./imports.cjs" */

const ENUM = /(\bexport\s+default\s+)?\benum\s+([\w$]+)\s*(?:of\s+(\w+)\s*)?\{/g;

/**
 * Rebuilds each on flow-enums-runtime, as React Native's preset does.
 * @param {Rewrite} file
 * @param {Linkage} linkage
 */
function rewriteFlowEnums(file, linkage) {
  for (const [, isDefault, name, type] of file.origin.source.matchAll(ENUM)) {
    for (const call of file.scopes.notable) {
      if (call.parent.id?.name !== name || call.callee?.params?.[0]?.name !== name) continue;
      const members = call.callee.body.body.slice(0, -1).map((/** @type {Node} */ statement) => {
        const { left, right } = statement.expression;
        const [key, value] = left.property.left
          ? [left.property.left.property, left.property.right]
          : [left.property, right];
        const text = file.edits.text.slice(value.start, value.end);
        return `${key.raw}:${type === "symbol" ? `Symbol(${key.raw})` : text}`;
      });
      file.replace(call, `${file.load("flow-enums-runtime", "require", call.start)}({${members}})`);
      if (isDefault) {
        linkage.exported.delete(name);
        linkage.exported.set("default", name);
      }
    }
  }
}

module.exports = { rewriteFlowEnums };

// Metro's inline requires: a top-level name for a module, or for one of its members, is replaced
// at each use. So is a name for such a name, which lets code in a cycle read it late.
"use strict";

const { isTarget, memberName } = require("./scope.cjs");

/** @import {Node} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */

/** @typedef {(use: Node) => string} Reader Gives the expression to put at a use. */

const NEVER_INLINED = new Set([
  "React",
  "react",
  "react/jsx-dev-runtime",
  "react/jsx-runtime",
  "react-compiler-runtime",
  "react-native",
]);

class Inliner {
  /**
   * @param {Rewrite} file
   * @param {Set<unknown>} exported The local names that the module exports.
   */
  constructor(file, exported) {
    this.file = file;
    this.exported = exported;
    /** @type {Set<string>} Each `specifier.member` that the file assigns to. */
    this.assigned = new Set();
  }

  /**
   * Whether a module is required where it is used, and not where it is imported.
   * @param {string} specifier
   */
  applies(specifier) {
    const { file } = this;
    if (!file.request.inlineRequires || file.isHelper(specifier)) return false;
    const isListed = file.request.neverInlined?.includes(specifier) ?? NEVER_INLINED.has(specifier);
    return !isListed && !specifier.startsWith("@babel/runtime/");
  }

  /**
   * Moves an expression to the uses of the variable that it sets, if it sets one.
   * @param {Node} value
   * @param {Reader} read
   * @param {string} [specifier] Set where the value is a whole module.
   * @returns {boolean} False where the expression has to stay.
   */
  move(value, read, specifier) {
    const { parent } = value;
    if (specifier !== undefined && parent.object === value && !this.file.values.has(parent)) {
      const member = this.member(read, specifier, memberName(parent));
      return member !== undefined && this.move(parent, member);
    }
    if (parent.init !== value || parent.parent.parent?.type !== "Program") return false;
    const moved =
      parent.id.type === "ObjectPattern" && specifier !== undefined
        ? this.moveProperties(parent.id, read, specifier)
        : this.replaceUses(parent.id, read, specifier);
    if (!moved) return false;
    const declaration = parent.parent;
    const { start, end } = declaration.declarations.length === 1 ? declaration : parent;
    this.file.edits.replace(start, end, start === parent.start ? `${this.file.prefix}moved` : "");
    return true;
  }

  /**
   * @param {Reader} read
   * @param {string} specifier
   * @param {string | undefined} name
   * @returns {Reader | undefined}
   */
  member(read, specifier, name) {
    if (name === undefined || this.assigned.has(`${specifier}.${name}`)) return undefined;
    return (use) => `${read(use)}[${JSON.stringify(name)}]`;
  }

  /**
   * @param {Node} pattern
   * @param {Reader} read
   * @param {string} specifier
   */
  moveProperties({ properties }, read, specifier) {
    const kept = properties.filter((/** @type {Node} */ { key, computed, value }) => {
      const member = key && !computed && this.member(read, specifier, key.name ?? key.value);
      return !(member && this.replaceUses(value, member));
    });
    return properties.length > 0 && kept.length === 0;
  }

  /**
   * @param {Node} id
   * @param {Reader} read
   * @param {string} [specifier]
   */
  replaceUses(id, read, specifier) {
    const binding = id.declares;
    if (!binding || binding.changes || this.exported.has(id.name)) return false;
    for (const use of binding.references) {
      if (specifier !== undefined && use.parent.object === use && isTarget(use.parent)) {
        this.assigned.add(`${specifier}.${memberName(use.parent)}`);
      }
      if (!this.move(use, read, specifier)) this.file.replace(use, read(use));
    }
    return true;
  }
}

module.exports = { Inliner };

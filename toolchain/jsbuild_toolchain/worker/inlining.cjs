// Metro's inline requires: a top-level name for a module, or for one of its members, is replaced
// at each use. So is a name for such a name, which lets code in a cycle read it late.
"use strict";

const { isTarget, memberName } = require("./scope.cjs");

/** @import {Node} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */

/**
 * @typedef {object} Inlined A module, or one of its members.
 * @property {string} specifier
 * @property {string} [member]
 * @property {(use: Node) => string} read Gives the expression to put at a use.
 */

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
    /** @type {[Node, Inlined][]} The uses that may set a top-level variable. */
    this.waiting = [];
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
   * Replaces an expression, or by `finish` the uses of the variable that it sets.
   * @param {Node} use
   * @param {Inlined} inlined
   */
  put(use, inlined) {
    const value = use.parent.object === use ? use.parent : use;
    const { init, parent: declaration } = value.parent;
    if (init === value && declaration.parent.type === "Program") this.waiting.push([use, inlined]);
    else this.file.replace(use, inlined.read(use));
  }

  /** Goes down the file, as Metro does: that decides which members are known to be assigned. */
  finish() {
    const { waiting } = this;
    for (let sorted = 0; waiting.length > 0; ) {
      if (waiting.length > sorted) waiting.sort(([a], [b]) => b.start - a.start);
      const [use, inlined] = /** @type {[Node, Inlined]} */ (waiting.pop());
      sorted = waiting.length;
      if (!this.move(use, inlined)) this.file.replace(use, inlined.read(use));
    }
  }

  /**
   * @param {Node} value
   * @param {Inlined | undefined} inlined
   * @returns {boolean} False where the variable has to stay.
   */
  move(value, inlined) {
    const { parent } = value;
    if (!inlined || this.file.values.has(parent)) return false;
    if (parent.object === value) return this.move(parent, memberOf(inlined, memberName(parent)));
    /** @type {boolean[]} */
    const moved = parent.id.properties?.map((/** @type {Node} */ { key, computed, value: id }) =>
      this.replaceUses(id, key && !computed ? memberOf(inlined, key.name ?? key.value) : undefined),
    ) ?? [this.replaceUses(parent.id, inlined)];
    if (moved.length === 0 || moved.includes(false)) return false;
    const { declarations, start, end } = parent.parent;
    if (declarations.length === 1) this.file.edits.replace(start, end, "");
    else this.file.replace(value, "0");
    return true;
  }

  /**
   * @param {Node} id
   * @param {Inlined | undefined} inlined
   */
  replaceUses(id, inlined) {
    const binding = id?.declares;
    if (!inlined || !binding || binding.changes || this.exported.has(id.name)) return false;
    const { specifier, member } = inlined;
    if (member !== undefined && this.assigned.has(`${specifier}.${member}`)) return false;
    for (const use of binding.references) {
      if (member === undefined && use.parent.object === use && isTarget(use.parent)) {
        this.assigned.add(`${specifier}.${memberName(use.parent)}`);
      }
      this.put(use, inlined);
    }
    return true;
  }
}

/**
 * A member of a member is not inlined.
 * @param {Inlined} whole
 * @param {string | undefined} member
 * @returns {Inlined | undefined}
 */
function memberOf(whole, member) {
  if (member === undefined || whole.member !== undefined) return undefined;
  return { ...whole, member, read: (use) => `${whole.read(use)}[${JSON.stringify(member)}]` };
}

module.exports = { Inliner };

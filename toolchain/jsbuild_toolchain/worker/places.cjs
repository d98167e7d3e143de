// Paths as they pass to and from Python: a mark stands for the workspace's folder, so that an
// answer holds in every checkout.
"use strict";

const path = require("node:path");

const ROOT = "\0";

class Places {
  /** @param {{project: string, root: string}} request */
  constructor({ project, root }) {
    this.root = path.resolve(project, root);
  }

  /** @param {string} file Absolute, or from the working folder. */
  of = (file) => `${ROOT}/${path.relative(this.root, file) || "."}`;

  /** @param {string} specifier */
  ifAbsolute = (specifier) =>
    path.isAbsolute(specifier) ? this.of(specifier) + (specifier.endsWith("/") ? "/" : "") : specifier;

  /** @param {string} text */
  absolute = (text) => (text.startsWith(ROOT) ? path.join(this.root, text.slice(1)) : text);

  /**
   * Marks the workspace's folder in a regular expression, however its characters are escaped.
   * @param {string} source
   */
  inPattern(source) {
    const spellings = [...this.root].map((character) => {
      if (character === "/") return String.raw`(?:\\*/|\[[\\/]+\])`;
      const code = /** @type {number} */ (character.codePointAt(0)).toString(16);
      return String.raw`(?:\\?\u{${code}}|\\x${code}|\\u0*${code})`;
    });
    return source.replace(new RegExp(spellings.join(""), "gu"), ROOT);
  }
}

module.exports = { Places };

// What a library leaves as imports.
"use strict";

const REQUIRED = "\0required:";

class Externals {
  /**
   * @param {string[]} listed Names, and regular expressions between slashes.
   * @param {string} format
   * @param {Map<string, string | null>} texts The files that have been read.
   */
  constructor(listed, format, texts) {
    this.format = format;
    this.texts = texts;
    this.tests = listed.map((text) => {
      const [, source, flags] = /^\/(.+)\/([a-z]*)$/s.exec(text) ?? [];
      if (!source) return (/** @type {string} */ id) => id === text || id.startsWith(`${text}/`);
      try {
        const pattern = new RegExp(source, flags);
        return (/** @type {string} */ id) => id.search(pattern) >= 0;
      } catch (error) {
        throw new Error(`external: ${/** @type {Error} */ (error).message}`, { cause: error });
      }
    });
  }

  /** @param {string} id */
  has(id) {
    return this.tests.some((test) => test(id));
  }

  /**
   * @param {string} specifier
   * @param {string | undefined} importer
   * @param {string} kind
   */
  resolve(specifier, importer, kind) {
    const isListed = importer && !specifier.startsWith("\0") && this.has(specifier);
    return isListed || importer?.startsWith(REQUIRED) ? this.keep(specifier, importer, kind) : null;
  }

  /**
   * An ES module has no `require`. As with Rollup, one becomes an import unless it is in a `try`.
   * @param {string} specifier
   * @param {string} importer
   * @param {string} kind
   */
  keep(specifier, importer, kind) {
    const external = { id: specifier, external: true };
    if (kind !== "require-call" || this.format === "cjs") return external;
    const tried = this.texts.get(importer)?.matchAll(/\btry\s*\{([^}]*)/g) ?? [];
    const quoted = [`"${specifier}"`, `'${specifier}'`];
    const optional = [...tried].some(([, block]) => quoted.some((text) => block.includes(text)));
    return optional ? external : { id: `${REQUIRED}${specifier}.js`, external: false };
  }

  /** @param {string} id */
  load(id) {
    if (!id.startsWith(REQUIRED)) return null;
    const specifier = JSON.stringify(id.slice(REQUIRED.length, -".js".length));
    return `import * as all from ${specifier};
      const required = "default" in all ? all.default : all;
      export { required as "module.exports" };`;
  }

  /** Keeps other plugins from resolving them. */
  plugin() {
    /** @type {(id: string, importer: string | undefined, more: {kind: string}) => object | null} */
    const handler = (id, importer, { kind }) => this.resolve(id, importer, kind);
    return { name: "jsbuild", resolveId: { order: "pre", handler } };
  }
}

module.exports = { Externals };

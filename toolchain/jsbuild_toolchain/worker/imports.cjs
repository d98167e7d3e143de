// Turns `import` and `export` into CommonJS of the shape that Babel gives, so that the two mix:
// exports are plain properties that other code may replace, and imports run first, in order.
"use strict";

const { Inliner } = require("./inlining.cjs");
const { isOptional } = require("./requires.cjs");
const { boundNames, declarationOf, isTarget } = require("./scope.cjs");

/** @import {Node} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */

/**
 * @typedef {object} Source All that a file takes from one specifier.
 * @property {string} specifier
 * @property {number} at
 * @property {string} variable
 * @property {Set<string>} names With "*" for the namespace.
 * @property {boolean} star
 */

/** @param {Node} node */
const nameOf = (node) => node.name ?? node.value;
/** @param {string} name */
const access = (name) => (/^[a-z_$][\w$]*$/i.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`);

class Linkage {
  /** @param {Rewrite} file */
  constructor(file) {
    this.file = file;
    /** @type {Map<string, Source>} */
    this.sources = new Map();
    /** @type {Map<string, [Source, string]>} By local name. */
    this.imported = new Map();
    /** @type {Map<string, string | [Source, string] | null>} Null when set where it stands. */
    this.exported = new Map();
    this.isModule = false;
    this.hasExports = false;
    this.exports = file.scopes.top.has("exports") ? `${file.prefix}exports` : "exports";
    for (const statement of file.scopes.program.body) {
      if (/^(?:Import|Export)/.test(statement.type)) this.collect(statement);
    }
    this.inliner = new Inliner(file, new Set(this.exported.values()));
  }

  /**
   * @param {Node} literal
   * @param {string} [name]
   * @returns {[Source, string]}
   */
  take({ value: specifier, start: at }, name = "") {
    let source = this.sources.get(specifier);
    if (!source) {
      const stem = /[\w-]*(?=[^/]*$)/.exec(specifier)?.[0].replaceAll("-", "_");
      const variable = `${this.file.prefix}_${stem}_${this.sources.size}`;
      source = { specifier, at, variable, names: new Set(), star: false };
      this.sources.set(specifier, source);
    }
    if (name) source.names.add(name);
    return [source, name];
  }

  /** @param {Node} statement */
  collect(statement) {
    const { type, source, specifiers = [], declaration } = statement;
    const { edits, origin } = this.file;
    this.isModule = true;
    if (!declaration) edits.replace(statement.start, statement.end, "");
    if (type === "ImportDeclaration") {
      // SWC leaves `import "a"` of Flow's `import {type A} from "a"`.
      if (origin.flow && !specifiers.length && !importsBare(origin.source, source.value)) return;
      this.take(source);
      for (const { type: form, local, imported } of specifiers) {
        const whole = form === "ImportDefaultSpecifier" ? "default" : "*";
        this.imported.set(local.name, this.take(source, imported ? nameOf(imported) : whole));
      }
      return;
    }
    // SWC leaves `export {}` of a Flow file that exports only types.
    const empty = type === "ExportNamedDeclaration" && !declaration && !specifiers.length;
    this.hasExports ||= !(empty && origin.flow);
    if (type === "ExportAllDeclaration") {
      if (statement.exported) this.exported.set(nameOf(statement.exported), this.take(source, "*"));
      else this.take(source)[0].star = true;
    } else if (type === "ExportDefaultDeclaration") this.collectDefault(statement);
    else if (declaration) {
      edits.replace(statement.start, declaration.start, "");
      const patterns = (declaration.declarations ?? [declaration]).map(
        (/** @type {Node} */ node) => node.id,
      );
      for (const name of patterns.flatMap(boundNames)) this.exported.set(name, name);
    } else {
      if (source) this.take(source);
      for (const { local, exported } of specifiers) {
        this.exported.set(nameOf(exported), source ? this.take(source, nameOf(local)) : local.name);
      }
    }
  }

  /** @param {Node} statement */
  collectDefault({ start, end, declaration }) {
    const { edits, prefix } = this.file;
    const isFunction = declaration.type === "FunctionDeclaration";
    if (declaration.id && declaration.type.endsWith("Declaration")) {
      edits.replace(start, declaration.start, "");
      this.exported.set("default", declaration.id.name);
    } else if (isFunction) {
      const parameters = edits.text.indexOf("(", declaration.start);
      const keyword = `${declaration.async ? "async " : ""}function${declaration.generator ? "*" : ""}`;
      edits.replace(start, parameters, `${keyword} ${prefix}default`);
      this.exported.set("default", `${prefix}default`);
    } else {
      edits.replace(start, declaration.start, `${this.exports}.default=(`);
      edits.replace(declaration.end, end, ");");
      this.exported.set("default", null);
    }
  }

  /**
   * The helper that makes a CommonJS module look like an ES module, if these imports need one.
   * @param {Source} source
   */
  interop({ names }) {
    if (!names.has("*") && !names.has("default")) return undefined;
    const onlyDefault = names.size === 1 && !names.has("*");
    return onlyDefault ? "_interop_require_default" : "_interop_require_wildcard";
  }

  /** @param {Source} source */
  isLazy(source) {
    const { names, star, specifier } = source;
    return names.size > 0 && !star && !this.interop(source) && this.inliner.applies(specifier);
  }

  /**
   * The expression for one imported name.
   * @param {[Source, string]} taken
   * @param {boolean} optional
   * @param {boolean} isValue False where the name may be a type.
   */
  read([source, name], optional, isValue) {
    const { file } = this;
    const { specifier, at, variable } = source;
    if (name === "*" || file.isHelper(specifier)) return variable;
    const object = this.isLazy(source) ? file.load(specifier, "import", at, optional) : variable;
    if (!isValue || !access(name).startsWith(".")) return object + access(name);
    return `${object}.${file.mark({ type: "name", specifier, name })}`;
  }

  rewrite() {
    const { file } = this;
    if (this.hasExports) {
      const define = `${file.builtIn("Object")}.defineProperty`;
      file.hoist(`${define}(${this.exports},"__esModule",{value:true});`);
      this.writeExports(define);
    }
    for (const source of this.sources.values()) this.writeImport(source);
    for (const [local, taken] of this.imported) {
      for (const use of file.scopes.top.get(local)?.references ?? []) {
        const read = (/** @type {Node} */ at) => this.read(taken, isOptional(at), true);
        const { callee, tag, type } = use.parent;
        if (isTarget(use)) file.refuseWrite(use);
        else if ((callee === use && type === "CallExpression") || tag === use) {
          file.replace(use, `0,${read(use)}`);
        } else if (this.isLazy(taken[0])) {
          this.inliner.put(use, { specifier: taken[0].specifier, member: taken[1], read });
        } else file.replace(use, read(use));
      }
    }
  }

  /** @param {Source} source */
  writeImport(source) {
    const { file } = this;
    const { specifier, at, variable, names, star } = source;
    if (this.isLazy(source)) return;
    let value = file.load(specifier, "import", at);
    const interop = this.interop(source);
    if (file.isHelper(specifier)) value += "._";
    if (interop) value = `${file.helper(interop)}(${value})`;
    file.hoist(names.size || star ? `var ${variable}=${value};` : `${value};`, at);
    if (star) file.hoist(`${file.helper("_export_star")}(${variable},${this.exports});`, at);
  }

  /** @param {string} define */
  writeExports(define) {
    const { file, exports } = this;
    /** Names that exist before their values do, for `export *` in a cycle. */
    let unset = "";
    const flush = () => {
      if (unset) file.hoist(`${unset}void 0;`);
      unset = "";
    };
    for (const name of [...this.exported.keys()].sort()) {
      const local = this.exported.get(name);
      const target = exports + access(name);
      const taken = typeof local === "string" ? this.imported.get(local) : local;
      const binding = typeof local === "string" ? file.scopes.top.get(local) : undefined;
      const writes = binding?.references.filter(isTarget).map(writeOf) ?? [];
      const isPlain = binding && !taken && !binding.redeclared && writes.every(Boolean);
      const statement = isPlain && topStatement(binding.id);
      if (statement) this.followWrites(writes, `${target}=${local}`);
      if (local === null || (statement && binding.kind !== "function")) {
        if (name !== "default" || this.exported.size > 1) unset = `${target}=${unset}`;
        if (statement) this.followDeclaration(binding.id, statement, `${target}=${local}`);
        continue;
      }
      flush();
      if (statement || local === `${file.prefix}default`) file.hoist(`${target}=${local};`);
      else {
        // TypeScript re-exports types and values alike.
        const value = taken ? this.read(taken, false, file.request.language === "js") : local;
        const setter = taken ? "" : `configurable:true,set(${file.prefix}){${local}=${file.prefix}},`;
        const getter = `{enumerable:true,${setter}get:()=>${value}}`;
        file.hoist(`${define}(${exports},${JSON.stringify(name)},${getter});`, taken?.[0].at);
      }
    }
    flush();
  }

  /**
   * @param {Node} id
   * @param {Node} statement
   * @param {string} update Runs before the statement's next variable is set, which may read it.
   */
  followDeclaration(id, statement, update) {
    const { edits, prefix } = this.file;
    const { declarations = [] } = statement.declaration ?? statement;
    const next = declarations.find((/** @type {Node} */ { start }) => start > id.start);
    if (next) edits.insert(next.start, `${prefix}set${edits.list.length}=${update},`, id.start);
    else edits.insert(statement.end, `;${update};`, id.start);
  }

  /**
   * @param {Node[]} writes
   * @param {string} update Runs after each, in a function: a write's own scope may hide `exports`.
   */
  followWrites(writes, update) {
    if (writes.length === 0) return;
    const { edits, prefix } = this.file;
    const name = `${prefix}update${edits.list.length}`;
    this.file.hoist(`function ${name}(${prefix}){${update};return ${prefix}}`);
    for (const { start, end } of writes) {
      edits.insert(start, ` ${name}(`);
      edits.insert(end, ")");
    }
  }
}

/**
 * The statement of the file's body that declares a name, unless it is nested more deeply.
 * @param {Node} id
 * @returns {Node | undefined}
 */
function topStatement(id) {
  let node = declarationOf(id);
  if (node?.parent.type.startsWith("Export")) node = node.parent;
  return node?.parent.type === "Program" ? node : undefined;
}

/**
 * The expression that assigns to a variable. The head of a loop is none.
 * @param {Node} target
 * @returns {Node | undefined}
 */
function writeOf(target) {
  let node = target.parent;
  while (/Pattern$|^(?:Property|RestElement)$/.test(node.type)) node = node.parent;
  return node.type.endsWith("Expression") ? node : undefined;
}

/**
 * @param {string} source
 * @param {string} specifier
 */
function importsBare(source, specifier) {
  const bare = /\bimport\s*(?:\{\s*\}\s*from\s*)?(?:\/\*.*?\*\/\s*)?(["'])(.*?)\1/g;
  return [...source.matchAll(bare)].some((match) => match[2] === specifier);
}

module.exports = { Linkage };

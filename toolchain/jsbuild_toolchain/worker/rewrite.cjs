// The state that the rewrites of one file share: its edits, its placeholders and its fresh names.
"use strict";

const { Analysis, parse } = require("./scope.cjs");
const { Edits } = require("./text.cjs");

/** @import {CompileRequest, DependencyKind, Mark, Node} from "./types" */

const SWC_HELPER = "@swc/helpers/_/";

/**
 * @typedef {object} Origin What the earlier stages know of the file.
 * @property {string} source
 * @property {string} written The text that SWC was given.
 * @property {(offset: number) => number} toWritten From the lowered code; -1 for nowhere.
 * @property {boolean} flow
 * @property {boolean} sharesHelpers
 * @property {(specifier: string, written: DependencyKind) => DependencyKind} kindOf
 */

class Rewrite {
  /**
   * @param {string} code
   * @param {CompileRequest} request
   * @param {Origin} origin
   */
  constructor(code, request, origin) {
    this.request = request;
    this.origin = origin;
    this.scopes = new Analysis(parse(code));
    this.edits = new Edits(code);
    /** @type {Mark[]} */
    this.marks = [];
    /** @type {Map<Node, unknown>} The constants that replace expressions. */
    this.values = new Map();
    /** @type {Map<string, string>} Each helper that the rewrites call, and its variable. */
    this.helpers = new Map();
    /** Starts every name that we add. Nothing in the file has it. */
    this.prefix = "_$$";
    const defined = Object.values(request.define ?? {}).join();
    while (code.includes(this.prefix) || defined.includes(this.prefix)) this.prefix += "$";
    // On a phone, as with Metro, `eval("require")` finds nothing.
    const visible = request.node && !this.scopes.declared.has("require");
    this.require = visible ? "require" : `${this.prefix}require`;
    this.importAll = `${this.prefix}importAll`;
    this.ids = `${this.prefix}ids`;
    const directives = this.scopes.program.body.filter((/** @type {Node} */ s) => s.directive);
    /** Where hoisted statements go. */
    this.start = directives.at(-1)?.end ?? 0;
  }

  /**
   * A placeholder: a name that the minifier can neither change nor see through.
   * @param {Mark} mark
   */
  mark(mark) {
    return `${this.prefix}${this.marks.push(mark) - 1}$`;
  }

  /**
   * The expression for a dependency's id.
   * @param {string} specifier
   * @param {DependencyKind} kind
   * @param {number} at
   */
  id(specifier, kind, at, optional = false) {
    if (this.isHelper(specifier)) {
      [specifier, kind] = [specifier.slice(SWC_HELPER.length), "helper"];
    } else if (kind !== "helper" && kind !== "context") {
      kind = this.origin.kindOf(specifier, kind);
    }
    return `${this.ids}[${this.mark({ type: "dependency", specifier, kind, optional, at })}]`;
  }

  /**
   * The expression that requires a dependency.
   * @param {string} specifier
   * @param {DependencyKind} kind
   * @param {number} at
   */
  load(specifier, kind, at, optional = false) {
    // Node's runtime tells a `require` from an import by this: they may get different values.
    const flag = this.request.node && kind === "require" ? ",1" : "";
    return `${this.require}(${this.id(specifier, kind, at, optional)}${flag})`;
  }

  /** @param {string} specifier */
  isHelper(specifier) {
    return this.origin.sharesHelpers && specifier.startsWith(SWC_HELPER);
  }

  /**
   * A variable that holds one of SWC's helpers. Call it before adding the statement that uses it.
   * @param {string} name
   */
  helper(name) {
    let variable = this.helpers.get(name);
    if (!variable) {
      variable = this.prefix + name;
      this.helpers.set(name, variable);
      this.hoist(`var ${variable}=${this.load(name, "helper", 0)}._;`);
    }
    return variable;
  }

  /**
   * @param {string} statement
   * @param {number} [origin]
   */
  hoist(statement, origin) {
    this.edits.lead(this.start, statement, origin);
  }

  /**
   * A built-in, even where the file declares that name.
   * @param {string} name
   */
  builtIn(name) {
    return this.scopes.declared.has(name) ? `globalThis.${name}` : name;
  }

  /**
   * Puts an expression in the place of another. Statements all end in ";" by now.
   * @param {Node} node
   * @param {string} text
   */
  replace(node, text) {
    const holder = node.parent.type === "AssignmentPattern" ? node.parent.parent : node.parent;
    const key = holder.shorthand && holder.start === node.start ? `${node.name}:` : "";
    this.edits.replace(node.start, node.end, `${key}(${text})`);
  }

  /**
   * Whether the text that a node was lowered from starts with a match.
   * @param {Node} node
   * @param {RegExp} pattern A sticky one.
   */
  isWritten(node, pattern) {
    const offset = this.origin.toWritten(node.start);
    pattern.lastIndex = offset;
    return offset >= 0 && pattern.test(this.origin.written);
  }

  /**
   * Makes an assignment throw.
   * @param {Node} target
   */
  refuseWrite(target) {
    const { name, binding } = target;
    const error = `${this.builtIn("TypeError")}('"${name}" is read-only.')`;
    const getter = binding.kind === "import" ? "" : `get value(){return ${name}},`;
    this.replace(target, `{${getter}set value(${this.prefix}){throw ${error}}}.value`);
  }

  /**
   * Makes the build fail, unless the expression is in dead code.
   * @param {Node} node
   * @param {string} message
   */
  refuse(node, message) {
    this.replace(node, this.mark({ type: "error", message, at: node.start }));
  }
}

module.exports = { Rewrite };

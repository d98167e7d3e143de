// One walk over a file, which finds what each name refers to.
"use strict";

const { parseSync, visitorKeys } = require("./libraries.cjs");
const { SourceError } = require("./text.cjs");

/** @import {Node} from "./types" */

/**
 * @typedef {object} Binding
 * @property {Node} id Where it is first declared.
 * @property {string} kind
 * @property {boolean} top
 * @property {boolean} changes Assigned to, or declared twice.
 * @property {boolean} [redeclared]
 * @property {Node[]} references
 *
 * @typedef {{parent: Scope | null, hoists: boolean, names: Map<string, Binding> | null}} Scope
 */

const SOURCE_TYPES = ["module", "commonjs"];
const LAID_OUT = /\t|\n\s/;

/** @param {string} code */
function parse(code) {
  const options = { lang: "js", preserveParens: false, rawTransfer: true };
  const isModule = /^(?:import|export)\b/m.test(code);
  const [likely, other] = isModule ? SOURCE_TYPES : SOURCE_TYPES.toReversed();
  let result = parseSync(code, { ...options, sourceType: likely });
  if (result.errors.length > 0) {
    const second = parseSync(code, { ...options, sourceType: other });
    if (second.errors.length === 0) result = second;
  }
  const [error] = result.errors;
  if (error) throw new SourceError(error.message, error.labels[0]?.start);
  return result.program;
}

/** Sets `parent` on each node, and an identifier's Binding as its `declares` or, for a use, `binding`. */
class Analysis {
  /** @param {Node} program */
  constructor(program) {
    this.program = program;
    /** @type {Map<string, Binding>} */
    this.top = new Map();
    /** @type {Set<string>} Every name that any scope declares. */
    this.declared = new Set();
    /** @type {Set<string>} Functions declared in a block, which lowering leaves there. */
    this.inBlocks = new Set();
    /** @type {Map<string, Node[]>} The references to names that the file does not declare. */
    this.free = new Map();
    /**
     * @type {Node[]} Calls, `import()`, `import.meta`, regular expressions, `.OS`, `await`,
     * strings with a tab or an indented line, and assignments to `.name` and `.length`.
     */
    this.notable = [];
    /** @type {Node[]} Of variables. */
    this.declarations = [];
    /** @type {Node[]} The `catch` clauses that have a parameter. */
    this.catches = [];
    /** @type {Node[]} The arrow functions with a default, a pattern or a rest as a parameter. */
    this.arrows = [];
    /** @type {Node[]} Each `a.#b`. */
    this.privates = [];
    /** @type {Node[]} */
    this.supers = [];
    /** @type {Node[]} Each `break` that names a label. */
    this.breaks = [];
    /** @type {Set<Binding>} Those that are assigned to. */
    this.changed = new Set();
    /** @type {Node[]} */
    this.pending = [];
    /** @type {Record<string, string[]>} */
    this.keys = visitorKeys();
    this.children(program, { parent: null, hoists: true, names: this.top });
    for (const id of this.pending) this.resolve(id);
  }

  /** @param {Node} id */
  resolve(id) {
    for (let scope = id.scope; scope; scope = scope.parent) {
      const binding = scope.names?.get(id.name);
      if (binding) {
        id.binding = binding;
        binding.references.push(id);
        if (isTarget(id)) {
          binding.changes = true;
          this.changed.add(binding);
        }
        return;
      }
    }
    const references = this.free.get(id.name);
    if (references) references.push(id);
    else this.free.set(id.name, [id]);
  }

  /**
   * @param {Node} id
   * @param {Scope} scope
   * @param {string} kind
   */
  declare(id, scope, kind) {
    while (kind === "var" && !scope.hoists && scope.parent) scope = scope.parent;
    scope.names ??= new Map();
    const known = scope.names.get(id.name);
    if (known) known.changes = known.redeclared = true;
    id.declares = known ?? { id, kind, top: !scope.parent, changes: false, references: [] };
    scope.names.set(id.name, id.declares);
    this.declared.add(id.name);
  }

  /**
   * @param {Node} node
   * @param {Scope} scope
   * @param {string} [declares] The kind of declaration whose pattern this is part of.
   */
  children(node, scope, declares) {
    for (const key of this.keys[node.type]) {
      const value = node[key];
      if (!Array.isArray(value)) this.visit(value, node, scope, declares);
      else for (const child of value) this.visit(child, node, scope, declares);
    }
  }

  /**
   * @param {Node} node
   * @param {Node} parent
   * @param {Scope} scope
   * @param {string} [declares]
   * @returns {void}
   */
  visit(node, parent, scope, declares) {
    if (!node) return;
    node.parent = parent;
    switch (node.type) {
      case "Identifier":
        if (declares) return this.declare(node, scope, declares);
        node.scope = scope;
        this.pending.push(node);
        return;
      case "Literal":
        if (node.regex || (typeof node.value === "string" && LAID_OUT.test(node.value))) {
          this.notable.push(node);
        }
        return;
      case "MemberExpression":
        this.visit(node.object, node, scope);
        if (node.computed) this.visit(node.property, node, scope);
        else if (node.property.type === "PrivateIdentifier") this.privates.push(node);
        else if (node.property.name === "OS") this.notable.push(node);
        else if (parent.left === node && parent.operator === "=") {
          if (node.property.name === "name" || node.property.name === "length") this.notable.push(parent);
        }
        return;
      case "Property":
      case "MethodDefinition":
      case "PropertyDefinition":
      case "AccessorProperty":
        if (node.computed) this.visit(node.key, node, scope);
        return this.visit(node.value, node, scope, declares);
      case "AssignmentPattern":
        this.visit(node.left, node, scope, declares);
        return this.visit(node.right, node, scope);
      case "VariableDeclaration":
        this.declarations.push(node);
        break;
      case "VariableDeclarator":
        this.visit(node.id, node, scope, parent.kind);
        return this.visit(node.init, node, scope);
      case "FunctionDeclaration":
      case "FunctionExpression":
      case "ArrowFunctionExpression": {
        const inner = enter(scope);
        if (node.type !== "FunctionDeclaration") this.visit(node.id, node, inner, "function");
        // In sloppy code, a function in a block is also a variable of the enclosing function.
        else this.visit(node.id, node, scope, scope.hoists ? "function" : "var");
        if (node.type === "FunctionDeclaration" && !scope.hoists) this.inBlocks.add(node.id.name);
        for (const parameter of node.params) this.visit(parameter, node, inner, "parameter");
        if (node.type === "ArrowFunctionExpression" && !node.params.every(isName)) this.arrows.push(node);
        if (node.body.type !== "BlockStatement") return this.visit(node.body, node, inner);
        node.body.parent = node;
        return this.children(node.body, enter(inner, true));
      }
      case "ClassDeclaration":
      case "ClassExpression": {
        const inner = enter(scope);
        this.visit(node.id, node, node.type === "ClassDeclaration" ? scope : inner, "class");
        this.visit(node.superClass, node, inner);
        return this.visit(node.body, node, inner);
      }
      case "CatchClause": {
        const inner = enter(scope);
        if (node.param) this.catches.push(node);
        this.visit(node.param, node, inner, "parameter");
        return this.visit(node.body, node, inner);
      }
      case "SwitchStatement": {
        const inner = enter(scope);
        this.visit(node.discriminant, node, scope);
        for (const branch of node.cases) this.visit(branch, node, inner);
        return;
      }
      case "BlockStatement":
      case "ForStatement":
      case "ForInStatement":
      case "ForOfStatement":
      case "StaticBlock":
        return this.children(node, enter(scope, node.type === "StaticBlock"));
      case "LabeledStatement":
        return this.visit(node.body, node, scope);
      case "ImportDeclaration":
        for (const { local } of node.specifiers) this.declare(local, scope, "import");
        return;
      case "ExportNamedDeclaration":
        return this.visit(node.declaration, node, scope);
      case "Super":
        this.supers.push(node);
        return;
      case "BreakStatement":
        if (node.label) this.breaks.push(node);
        return;
      case "ExportAllDeclaration":
      case "ContinueStatement":
        return;
      case "MetaProperty":
        if (node.meta.name === "import") this.notable.push(node);
        return;
      case "CallExpression":
      case "ImportExpression":
      case "AwaitExpression":
        this.notable.push(node);
    }
    this.children(node, scope, declares);
  }
}

/** @param {Node} node */
function isName(node) {
  return node.type === "Identifier";
}

/**
 * @param {Scope} parent
 * @returns {Scope}
 */
function enter(parent, hoists = false) {
  return { parent, hoists, names: null };
}

/**
 * Whether an expression is written to.
 * @param {Node} node
 */
function isTarget(node) {
  const { parent } = node;
  switch (parent.type) {
    case "AssignmentExpression":
    case "AssignmentPattern":
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left === node;
    case "Property":
      return parent.value === node && parent.parent.type === "ObjectPattern";
    case "UnaryExpression":
      return parent.operator === "delete";
    default:
      return ["UpdateExpression", "ArrayPattern", "RestElement"].includes(parent.type);
  }
}

/**
 * The `b` of `a.b` or `a["b"]`.
 * @param {Node} node
 * @returns {string | undefined}
 */
function memberName(node) {
  if (node?.type !== "MemberExpression") return undefined;
  if (!node.computed) return node.property.type === "Identifier" ? node.property.name : undefined;
  return typeof node.property.value === "string" ? node.property.value : undefined;
}

/**
 * The value of an expression that is made of literals and of variables that hold one.
 * @param {Node} node
 * @param {(node: Node) => unknown} known Values that the build gives to other expressions.
 * @returns {unknown} Undefined when it is not known.
 */
function evaluate(node, known, depth = 0) {
  const of = (/** @type {Node} */ part) => evaluate(part, known, depth + 1);
  const given = known(node);
  if (given !== undefined || depth > 12) return given;
  switch (node.type) {
    case "Literal":
      return node.regex ? undefined : node.value;
    case "TemplateLiteral": {
      const values = node.expressions.map(of);
      const raw = node.quasis.map((/** @type {Node} */ part) => part.value.cooked);
      return values.includes(undefined) ? undefined : String.raw({ raw }, ...values);
    }
    case "BinaryExpression": {
      const [left, right] = /** @type {any[]} */ ([of(node.left), of(node.right)]);
      if (left === undefined || right === undefined) return undefined;
      if (node.operator === "+") return left + right;
      if (typeof left !== typeof right || !/^[!=]==?$/.test(node.operator)) return undefined;
      return (left === right) === (node.operator[0] === "=");
    }
    case "UnaryExpression": {
      const value = node.operator === "!" ? of(node.argument) : undefined;
      return value === undefined ? undefined : !value;
    }
    case "ConditionalExpression": {
      const test = of(node.test);
      return test === undefined ? undefined : of(test ? node.consequent : node.alternate);
    }
    case "Identifier": {
      const value = initialValue(node.binding);
      return value && of(value);
    }
  }
  return undefined;
}

/**
 * The expression that a variable holds for good.
 * @param {Binding | undefined} binding
 * @returns {Node | undefined}
 */
function initialValue(binding) {
  const declarator = binding?.changes ? undefined : binding?.id.parent;
  return (declarator?.type === "VariableDeclarator" && declarator.init) || undefined;
}

/**
 * @param {Node} pattern
 * @returns {string[]}
 */
function boundNames(pattern) {
  if (!pattern) return [];
  if (pattern.type === "Identifier") return [pattern.name];
  const parts = pattern.properties ?? pattern.elements;
  return (parts ?? [pattern.value ?? pattern.left ?? pattern.argument]).flatMap(boundNames);
}

/**
 * The nearest declaration around a node.
 * @param {Node} node
 * @returns {Node | undefined}
 */
function declarationOf(node) {
  while (node && !node.type.endsWith("Declaration")) node = node.parent;
  return node;
}

module.exports = {
  Analysis,
  boundNames,
  declarationOf,
  evaluate,
  initialValue,
  isTarget,
  memberName,
  parse,
};

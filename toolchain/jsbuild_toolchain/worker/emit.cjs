// Wraps a rewritten file, drops its dead code, numbers its dependencies and makes its map.
"use strict";

const { codec, minifier } = require("./libraries.cjs");
const { Edits, Lines, NEWLINE, SourceError } = require("./text.cjs");

/** @import {DependencyKind, Position} from "./types" */
/** @import {Rewrite} from "./rewrite.cjs" */

/**
 * @typedef {object} Dependency
 * @property {string} specifier
 * @property {DependencyKind} kind
 * @property {boolean} optional
 * @property {number} at
 * @property {number} index
 */

const GLOBAL_OBJECT =
  'typeof globalThis!=="undefined"?globalThis:typeof global!=="undefined"?global:' +
  'typeof window!=="undefined"?window:this';
// Metro ignores /*#__PURE__*/, and so keeps the modules that such a call requires.
const COMPRESS = { target: "es2020", treeshake: { annotations: false } };
// Node programs print and compare the names of functions and classes.
const keepNames = { function: true, class: true };
const READABLE = {
  compress: {
    ...COMPRESS,
    dropDebugger: false,
    joinVars: false,
    sequences: false,
    unused: false,
    keepNames,
  },
  mangle: false,
};

/**
 * @param {Rewrite} file
 * @param {boolean} isModule Whether it has `import` or `export`.
 */
function factoryHead(file, isModule) {
  const { prefix, request, scopes } = file;
  // A CommonJS file's `var exports` is the argument; any other declaration hides it.
  const own = (/** @type {string} */ name) => {
    const kind = scopes.top.get(name)?.kind;
    return kind && (isModule || !["var", "function"].includes(kind)) ? prefix + name : name;
  };
  if (request.kind === "script") return `function(${own("global")}){`;
  const names = [own("global"), file.require, `${prefix}importDefault`, file.importAll];
  names.push(own("module"), own("exports"), file.ids);
  if (!request.node) return `function(${names}){`;
  const paths = [own("__filename"), own("__dirname")];
  const meta = scopes.notable.some((node) => node.type === "MetaProperty");
  const copies = meta ? `var ${prefix}filename=${paths[0]},${prefix}dirname=${paths[1]};` : "";
  return `function(${names},${paths}){${isModule ? '"use strict";' : ""}${copies}`;
}

/**
 * @param {Rewrite} file
 * @param {boolean} isModule
 * @param {(offset: number) => number} toSource From the text that `file` edits; -1 for nowhere.
 * @param {Lines} sourceLines
 */
function emit(file, isModule, toSource, sourceLines) {
  const { prefix, request } = file;
  const edited = file.edits.apply();
  // As an argument, the factory is never dead code itself.
  const head = `${prefix}(${factoryHead(file, isModule)}`;
  const input = `${head}${edited.code}\n})`;
  const back = (/** @type {number} */ offset) =>
    offset < head.length ? -1 : edited.back(offset - head.length);
  // Hermes has no block scope: two blocks' functions must not be given the same short name.
  const inBlocks = request.node ? [] : file.scopes.inBlocks;
  const hidden = file.marks.flatMap((mark) => (mark.type === "global" ? mark.name : []));
  const named = request.node ? { keepNames } : {};
  const minified = {
    compress: { ...COMPRESS, ...named },
    mangle: { reserved: [...inBlocks, ...hidden], ...named },
  };
  const { code, map, errors } = minifier().minifySync("module.cjs", input, {
    ...(request.minify ? minified : READABLE),
    codegen: { removeWhitespace: request.minify, asciiOnly: true, legalComments: "none" },
    sourcemap: true,
  });
  if (errors.length > 0) throw new SourceError(errors[0].message, back(errors[0].labels[0]?.start));

  const final = new Edits(code);
  const isScript = request.kind === "script";
  final.replace(0, prefix.length + 1, isScript ? "(" : "");
  final.replace(code.lastIndexOf(")"), code.length, isScript ? `)(${GLOBAL_OBJECT});` : "");
  const position = (/** @type {number} */ at) => sourceLines.position(Math.max(toSource(at), 0));
  const found = fillPlaceholders(file, final, position);
  const output = final.apply();

  const inputStarts = new Lines(input).starts;
  const minifiedStarts = new Lines(code, NEWLINE).starts;
  const outputStarts = new Lines(output.code, NEWLINE).starts;
  const builder = new MapBuilder();
  /** @type {number[][][]} */
  const rows = codec().decode(map.mappings);
  for (let row = 0; row < Math.min(rows.length, outputStarts.length); row++) {
    for (const segment of rows[row]) {
      const origin = toSource(back(inputStarts[segment[2]] + segment[3]));
      const offset = output.forward(minifiedStarts[row] + segment[0]);
      if (origin < 0 || offset >= output.code.length) continue;
      const name = segment.length > 4 ? map.names[segment[4]] : undefined;
      const line = sourceLines.lineOf(origin);
      const column = origin - sourceLines.starts[line];
      const own = name !== undefined && file.origin.source.startsWith(name, origin);
      builder.add(row, offset - outputStarts[row], line, column, own ? name : undefined);
    }
  }
  return { code: output.code, map: builder.finish(), ...found };
}

/**
 * @param {Rewrite} file
 * @param {Edits} final
 * @param {(offset: number) => Position} position
 */
function fillPlaceholders(file, final, position) {
  /** @type {Map<string, Dependency>} */
  const dependencies = new Map();
  /** @type {Map<string, Set<string>>} */
  const names = new Map();
  /** @type {Position | null} */
  let computedRequire = null;
  const placeholder = new RegExp(`${file.prefix.replaceAll("$", "\\$")}(\\d+)\\$`, "g");
  for (const match of final.text.matchAll(placeholder)) {
    const mark = file.marks[Number(match[1])];
    let text;
    if (mark.type === "error") throw new SourceError(mark.message, mark.at);
    if (mark.type === "global") text = mark.name;
    else if (mark.type === "name") {
      text = mark.name;
      names.set(mark.specifier, (names.get(mark.specifier) ?? new Set()).add(mark.name));
    } else if (mark.type === "computed") {
      computedRequire ??= position(mark.at);
      text = String(position(mark.at)[0]);
    } else {
      const key = `${mark.kind} ${mark.specifier}`;
      const dependency = dependencies.get(key) ?? { ...mark, index: dependencies.size };
      dependencies.set(key, dependency);
      dependency.optional &&= mark.optional;
      text = String(dependency.index);
    }
    final.replace(match.index, match.index + match[0].length, text);
  }
  return {
    computedRequire,
    dependencies: [...dependencies.values()].map(({ specifier, kind, optional, at }) => {
      const [line, column] = position(at);
      const used = (kind === "import" && names.get(specifier)) || [];
      return { specifier, kind, optional, line, column: column + 1, names: [...used].sort() };
    }),
  };
}

/** Builds the fields of Python's ModuleMap. */
class MapBuilder {
  constructor() {
    this.last = [0, 0, 0, 0];
    this.lastRow = 0;
    this.lastName = 0;
    this.rows = [[this.last]];
    /** @type {Map<string, number>} */
    this.names = new Map();
  }

  /**
   * @param {number} row
   * @param {number} at
   * @param {number} line
   * @param {number} column
   * @param {string | undefined} name
   */
  add(row, at, line, column, name) {
    const { last } = this;
    const same = line === last[2] && column === last[3] && name === undefined;
    if (row === this.lastRow && (same || at <= last[0])) return;
    this.last = [at, 0, line, column];
    this.lastRow = row;
    if (name !== undefined) {
      this.lastName = this.names.get(name) ?? this.names.size;
      this.names.set(name, this.lastName);
      this.last.push(this.lastName);
    }
    while (this.rows.length <= row) this.rows.push([]);
    this.rows[row].push(this.last);
  }

  finish() {
    const [, , line, column] = this.last;
    return [codec().encode(this.rows), [...this.names.keys()], line, column, this.lastName];
  }
}

module.exports = { emit };

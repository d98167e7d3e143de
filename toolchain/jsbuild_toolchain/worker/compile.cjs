// The stages of compiling one file, in order.
"use strict";

const { inlineConstants } = require("./constants.cjs");
const { emit } = require("./emit.cjs");
const { rewriteFlowEnums } = require("./enums.cjs");
const { Linkage } = require("./imports.cjs");
const { bundleIndirectRequires } = require("./indirect-requires.cjs");
const { PRIVATE_OF_PRIVATE, needsMending } = require("./mending.cjs");
const { checkEarlyErrors, lower, sharesHelpers } = require("./lower.cjs");
const { renameNamesakes } = require("./namesakes.cjs");
const { followPreset } = require("./preset.cjs");
const { keepProbes } = require("./probes.cjs");
const { rewriteRequires } = require("./requires.cjs");
const { Rewrite } = require("./rewrite.cjs");
const { joinable } = require("./rolldown/joinable.cjs");
const { memberName, parse } = require("./scope.cjs");
const { Lines, SourceError } = require("./text.cjs");

/** @import {CompileRequest, Node, Stage} from "./types" */
/** @import {Origin} from "./rewrite.cjs" */

const REGISTERS_VIEW = new Set([
  "requireNativeComponent",
  "codegenNativeComponent",
  "createReactNativeComponentClass",
  "requireNativeViewManager",
  "requireNativeView",
]);

/**
 * @param {CompileRequest} request
 * @param {Buffer} bytes
 */
async function compile(request, bytes) {
  const source = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n").replace(/^#!/, "//");
  const sourceLines = new Lines(source);
  /** @type {Stage[]} */
  const stages = [];
  const text = () => stages.at(-1)?.code ?? source;
  const toSource = (/** @type {number} */ offset) => backThrough(stages, offset);
  try {
    /** @type {Origin["kindOf"]} */
    let kindOf = (_, written) => written;
    if (request.codegen) stages.push(require("./codegen.cjs").codegen(source, request));
    if (request.babel) {
      const result = await require("./babel.cjs").transform(text(), request, request.babel);
      stages.push(result.stage);
      kindOf = result.kindOf;
      if (result.stripped) request = { ...request, language: "js" };
    }
    stages.push(...renameNamesakes(text(), request));
    const written = text();
    const before = stages.length;
    const lowerAndRead = (/** @type {boolean} */ mends) => {
      stages.length = before;
      const { stages: added, flow } = lower(written, request, mends);
      if (request.firstParty && !flow) checkEarlyErrors(written, request);
      stages.push(...added);
      return new Rewrite(text(), request, {
        source,
        written,
        toWritten: (offset) => backThrough(added, offset),
        flow,
        sharesHelpers: sharesHelpers(written, request),
        kindOf,
      });
    };
    const mends = !request.node && PRIVATE_OF_PRIVATE.test(written);
    let file = lowerAndRead(mends);
    if (!mends && !request.node && needsMending(file)) file = lowerAndRead(true);
    const [unlowered] = request.node ? [] : file.scopes.privates;
    if (unlowered) throw new SourceError("cannot compile this here: put it in a variable", unlowered.start);
    inlineConstants(file);
    followPreset(file);
    const linkage = new Linkage(file);
    if (file.origin.flow) rewriteFlowEnums(file, linkage);
    if (request.kind === "module") {
      linkage.rewrite();
      if (request.node) bundleIndirectRequires(file);
      rewriteRequires(file, linkage.inliner);
    } else if (linkage.sources.size > 0 || linkage.exported.size > 0) {
      throw new SourceError("a polyfill runs before modules exist: it cannot import or export", 0);
    }
    keepProbes(file);
    const { free, notable } = file.scopes;
    const exportsKnown = linkage.hasExports && !free.has("exports") && !free.has("module");
    const starred = [...linkage.sources.values()].filter(({ star }) => star);
    const emitted = emit(file, linkage.isModule, toSource, sourceLines);
    return {
      ...emitted,
      joinable: request.joinable
        ? joinable(file, linkage, emitted.dependencies, toSource, sourceLines)
        : "",
      exports: exportsKnown ? [...linkage.exported.keys()].sort() : null,
      starExports: starred.map(({ specifier }) => specifier),
      passedOn: [...linkage.exported].flatMap(([name, local]) => {
        const taken = typeof local === "string" ? linkage.imported.get(local) : local;
        return taken && taken[1] !== "*" ? [[taken[0].specifier, name, taken[1]]] : [];
      }),
      usedBabel: Boolean(request.babel),
      registersViews: notable.some((node) => registersView(node, linkage)),
    };
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    const offset = toSource(error.offset ?? -1);
    return { error: error.message, position: offset < 0 ? null : sourceLines.position(offset) };
  }
}

/**
 * @param {Stage[]} stages
 * @param {number} offset In the last one's code.
 */
function backThrough(stages, offset) {
  for (let i = stages.length - 1; i >= 0 && offset >= 0; i--) offset = stages[i].back(offset);
  return offset;
}

/**
 * @param {Node} node
 * @param {Linkage} linkage
 */
function registersView({ callee }, linkage) {
  callee = callee?.expressions?.at(-1) ?? callee;
  if (!callee) return false;
  const member = memberName(callee);
  const imported = linkage.imported.get(callee.name)?.[1] ?? "";
  if (REGISTERS_VIEW.has(member ?? callee.name) || REGISTERS_VIEW.has(imported)) return true;
  // In published code, Babel has made `(0, _name.default)(...)` of a default import.
  const object = member === "default" || member?.startsWith("get") ? callee.object.name : undefined;
  const name = object?.replace(/^_|\d+$/g, "");
  return name === "NativeComponentRegistry" || (member === "default" && REGISTERS_VIEW.has(name));
}

/**
 * Says what is wrong with the value of a `define`.
 * @param {{expression: string}} request
 */
function checkExpression({ expression }) {
  try {
    // Text that closes one kind of bracket to escape it cannot also close the other.
    parse(`(${expression}\n)`);
    parse(`[${expression}\n]`);
    return {};
  } catch (error) {
    return { error: /** @type {Error} */ (error).message };
  }
}

module.exports = { checkExpression, compile };

// Turns the spec of a native view into its view config, with the app's own @react-native/codegen.
"use strict";

const path = require("node:path");
const { parseSync } = require("./libraries.cjs");
const { packageLoader } = require("./project.cjs");
const { Edits, SourceError } = require("./text.cjs");

/** @import {CompileRequest, Node, Stage} from "./types" */

const CODEGEN = "@react-native/codegen";

/**
 * The name of the function that an exported value is a call of.
 * @param {Node} node
 * @returns {string | undefined}
 */
function calledName(node) {
  return node && (node.callee?.name ?? calledName(node.expression));
}

/**
 * @param {string} source
 * @param {CompileRequest} request
 * @returns {Stage}
 */
function codegen(source, { project, file, language }) {
  const load = packageLoader(CODEGEN, project, [
    ["@react-native/babel-preset", "@react-native/babel-plugin-codegen"],
    ["react-native"],
  ]);
  const edits = new Edits(source);
  try {
    const flow = language === "js";
    /** @type {Node[]} */
    const body = flow
      ? load("hermes-parser").parse(source, { flow: "all" }).body
      : parseSync(source, { lang: language }).program.body;
    const view = body.find((node) => calledName(node.declaration) === "codegenNativeComponent");
    if (!view) return edits.apply();
    const Parser = flow
      ? load("./lib/parsers/flow/parser").FlowParser
      : load("./lib/parsers/typescript/parser").TypeScriptParser;
    const libraryName = path.basename(file).replace(/NativeComponent\.(js|ts)$/, "");
    const generated = load("./lib/generators/components/GenerateViewConfigJs").generate(
      libraryName,
      new Parser().parseString(source),
    );
    const replace = (/** @type {Node} */ node, /** @type {string} */ text) =>
      edits.replace(node.range?.[0] ?? node.start, node.range?.[1] ?? node.end, text);
    const [config] = generated.values();
    // The preset's own codegen plugin, if it runs next, refuses a variable exported as Commands.
    const alias = "\nconst viewCommands = Commands;\nexport {viewCommands as Commands};";
    const local = config.replace("export const Commands", "const Commands");
    replace(view, local === config ? config : local + alias);
    for (const node of body) {
      const value = node.declaration?.declarations?.[0].init;
      if (calledName(value) === "codegenNativeCommands") replace(node, "");
    }
  } catch (error) {
    throw new SourceError(`${CODEGEN}: ${/** @type {Error} */ (error).message}`);
  }
  return edits.apply();
}

module.exports = { codegen };

// SWC: strips types, and lowers JSX and the syntax that Hermes lacks. Imports and exports stay.
"use strict";

const { parseSync, swc, visitor } = require("./libraries.cjs");
const { mend } = require("./mending.cjs");
const { Lines, NEWLINE, SourceError, mapped } = require("./text.cjs");

/** @import {CompileRequest, Node, Stage} from "./types" */

// Block scoping overlooks a `for await` that is not lowered yet, so it never has an earlier pass.
const LAST = ["async-to-generator", "async-generator-functions", "block-scoping"];
const HERMES_LACKS = [
  "classes",
  "parameters",
  "object-super",
  "class-properties",
  "class-static-block",
  "private-methods",
  "private-property-in-object",
  "named-capturing-groups-regex",
];
const FLOW_PRAGMA = /^(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/|(["'])use \w+\1;?)*/;
const TYPESCRIPT_COMMONJS = /(?:^|;)[ \t]*(?:export\s*=|(?:export\s+)?import\s+[\w$]+\s*=\s*require\b)/m;
const JSX_PRAGMAS = {
  runtime: /^\/\/ *@jsxRuntime +(classic|automatic) *$/m,
  importSource: /^\/\/ *@jsxImportSource +(\S+) *$/m,
  pragma: /^\/\/ *@jsx +([\w$.]+) *$/m,
  pragmaFrag: /^\/\/ *@jsxFrag +([\w$.]+) *$/m,
};
const NEED_BABEL = "need @babel/plugin-proposal-decorators in the app's Babel config";
// SWC's words for these name options that are not the user's to set.
/** @type {[RegExp, string][]} */
const REWORDED = [
  [/^Using declaration/, "`using` is not supported: release the resource in a `finally`"],
  [/^JSX Namespace/, "React has no namespaces in JSX: remove the colon from this name"],
  [/^pragma\w* cannot be set/, "@jsx and @jsxFrag need /** @jsxRuntime classic */ beside them"],
];
const JAVASCRIPT = {
  syntax: "ecmascript",
  jsx: true,
  exportDefaultFrom: true,
  allowReturnOutsideFunction: true,
};
const FLOW = { syntax: "flow", jsx: true, enums: true, components: true, patternMatching: true };

/**
 * @param {string} text
 * @param {CompileRequest & {externalHelpers: boolean}} request
 * @param {{syntax: string}} syntax
 * @param {string[]} features
 * @param {true | "unknown"} isModule
 * @returns {Stage}
 */
function run(text, request, syntax, features, isModule = "unknown") {
  const typescript = syntax.syntax === "typescript";
  const options = {
    swcrc: false,
    configFile: false,
    inputSourceMap: false,
    sourceMaps: true,
    inlineSourcesContent: false,
    isModule,
    env: { targets: { chrome: "130" }, include: features.map((name) => `transform-${name}`) },
    module:
      typescript && TYPESCRIPT_COMMONJS.test(text)
        ? { type: "commonjs", ignoreDynamic: true, allowTopLevelThis: true, strictMode: false }
        : { type: "es6" },
    jsc: {
      parser: syntax,
      externalHelpers: request.externalHelpers,
      // React Native's preset is loose in both. Stores that wrap an instance in a Proxy rely on it.
      assumptions: { setPublicClassFields: !request.node, privateFieldsAsProperties: !request.node },
      transform: {
        // React Native's preset drops a field that has no value.
        useDefineForClassFields: request.node,
        // Only TypeScript may drop an unused import.
        verbatimModuleSyntax: !typescript,
        react: jsxOptions(text),
      },
    },
  };
  try {
    const { code, map } = swc().transformSync(text, false, Buffer.from(JSON.stringify(options)));
    return mapped(text, code, JSON.parse(map).mappings, NEWLINE);
  } catch (error) {
    // SWC makes a script of a file that imports only types, and then trips on its own imports.
    if (isModule === true || !/failed to downgrade Flow/.test(`${error}`)) throw error;
    return run(text, request, syntax, features, true);
  }
}

/**
 * SWC reads JSX's pragmas only from block comments.
 * @param {string} text
 */
function jsxOptions(text) {
  /** @type {Record<string, string>} */
  const options = { runtime: "automatic" };
  if (!text.includes("@jsx")) return options;
  for (const [option, pattern] of Object.entries(JSX_PRAGMAS)) {
    const value = pattern.exec(text)?.[1];
    if (value) options[option] = value;
  }
  return options;
}

/**
 * A script can import nothing, and a file that imports its own @swc/helpers must get those.
 * @param {string} text
 * @param {CompileRequest} request
 */
function sharesHelpers(text, request) {
  return request.kind === "module" && (request.helper || !text.includes("@swc/helpers"));
}

/**
 * @param {string} text
 * @param {CompileRequest} request
 * @param {boolean} needsMending As found in the text, or in the result of an earlier call.
 * @returns {{stages: Stage[], flow: boolean}}
 */
function lower(text, request, needsMending) {
  const [first, ...later] = passes(text, request, needsMending);
  // Decided once: the text of a later pass names the helpers of an earlier one.
  const settings = { ...request, externalHelpers: sharesHelpers(text, request) };
  /** @type {SourceError[]} */
  const errors = [];
  for (const syntax of syntaxes(text, request)) {
    try {
      const stages = [run(text, settings, syntax, first)];
      if (needsMending) stages.push(mend(stages[0].code));
      for (const features of later) {
        stages.push(run(stages[stages.length - 1].code, settings, JAVASCRIPT, features));
      }
      return { stages, flow: syntax.syntax === "flow" };
    } catch (error) {
      errors.push(explain(/** @type {Error} */ (error), text, request, syntax.syntax));
    }
  }
  throw errors.reduce((a, b) => ((b.offset ?? 0) > (a.offset ?? 0) ? b : a));
}

/**
 * What to lower in each pass. Most files need one, but SWC gets some pairs wrong when they meet.
 * @param {string} text
 * @param {CompileRequest} request
 * @param {boolean} needsMending
 */
function passes(text, request, needsMending) {
  // A tagged template is the one place where the minifier prints these line breaks as they are.
  const templates = /[\u2028\u2029]/.test(text) ? ["template-literals"] : [];
  if (request.node) return [templates];
  const hasSuper = /\bsuper\s*[.[]/.test(text);
  // `a?.#b()` and `super.b?.()` lose their `this`, and `async () => super.b()` its result.
  const chainsPrivate = text.includes(".#") && text.includes("?.");
  const losesThis = chainsPrivate || (hasSuper && /\bsuper[^;(]*\?\.\s*[(<]/.test(text));
  // After `super()`, an async arrow loses the `this` in an inner arrow's parameters.
  const asyncWaits = (hasSuper || needsMending) && text.includes("async");
  const main = [...HERMES_LACKS, ...templates];
  return [
    ...(losesThis || needsMending ? [losesThis ? ["optional-chaining"] : []] : []),
    ...(asyncWaits ? [main, LAST] : [[...main, ...LAST]]),
  ];
}

/**
 * The parsers to try. Flow's reads `a<b>(c)` as a call, so it is never first without a pragma.
 * @param {string} text
 * @param {CompileRequest} request
 */
function syntaxes(text, { language }) {
  if (language !== "js") return [{ syntax: "typescript", tsx: language === "tsx" }];
  const header = FLOW_PRAGMA.exec(text)?.[0] ?? "";
  const flow = { ...FLOW, all: true };
  return /@(?:no)?flow\b/.test(header) ? [flow, JAVASCRIPT] : [JAVASCRIPT, flow];
}

/**
 * Oxc's view of a file that is not Flow.
 * @param {string} text
 * @param {CompileRequest} request
 */
function secondOpinion(text, { language }) {
  const lang = language === "js" ? "jsx" : language;
  return parseSync(text, { lang, sourceType: "unambiguous", showSemanticErrors: true });
}

/**
 * SWC lets a name be declared twice, or exported and never declared. Metro refuses both.
 * It also takes TypeScript's `accessor`, and then drops the field.
 * @param {string} text
 * @param {CompileRequest} request
 */
function checkEarlyErrors(text, request) {
  const result = secondOpinion(text, request);
  const typescript = request.language !== "js";
  /** In TypeScript, an import may be a type, and share its name with a value. */
  const isImported = (/** @type {Node} */ label) =>
    result.module.staticImports.some(
      (/** @type {Node} */ { start, end }) => start <= label.start && label.end <= end,
    );
  for (const { message, labels } of result.errors) {
    const refused = /has already been declared/.test(message)
      ? !(typescript && labels.some(isImported))
      : !typescript && /^Export .* is not defined/.test(message);
    if (refused) throw new SourceError(message, labels.at(-1).start);
  }
  if (!typescript || !/\baccessor\s/.test(text)) return;
  const AccessorProperty = (/** @type {Node} */ { start }) => {
    throw new SourceError(`\`accessor\` fields ${NEED_BABEL}`, start);
  };
  visitor({ AccessorProperty }).visit(result.program);
}

/**
 * SWC reports an error only as a drawing, which cuts long lines and counts a terminal's columns.
 * @param {Error} error
 * @param {string} text
 * @param {CompileRequest} request
 * @param {string} syntax
 */
function explain(error, text, request, syntax) {
  let message = /^\s*[x×] (.*)/m.exec(error.message)?.[1] ?? error.message.trim();
  message = REWORDED.find(([pattern]) => pattern.test(message))?.[1] ?? message;
  const drawn = /^ *(\d+) \| (?:[,|`]-> .*|.*\n *: ( *)[\^|])/m.exec(error.message);
  const lines = new Lines(text, NEWLINE);
  // An error at the end of the file has no mark.
  let offset = text.trimEnd().length;
  if (drawn) offset = lines.starts[Math.min(Number(drawn[1]), lines.starts.length) - 1];
  for (let column = 0; column < (drawn?.[2]?.length ?? 0) && text[offset] !== "\n"; offset++) {
    column += text[offset] === "\t" ? 4 - (column % 4) : 1;
  }
  if (text[offset] === "@") {
    message = `decorators ${NEED_BABEL}`;
  } else if (syntax !== "flow") {
    const exact = secondOpinion(text, request).errors[0]?.labels[0]?.start;
    if (exact !== undefined && lines.lineOf(exact) === lines.lineOf(offset)) offset = exact;
  }
  return new SourceError(message, Math.min(offset, text.length));
}

module.exports = { checkEarlyErrors, lower, sharesHelpers };

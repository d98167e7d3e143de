// TypeScript lets a type share the name of an imported value. SWC then takes an export of that name
// for the type's alone, and drops it. So such a type is given another name first.
"use strict";

const { parseSync } = require("./libraries.cjs");
const { Edits } = require("./text.cjs");

/** @import {CompileRequest, Node, Stage} from "./types" */

const IMPORT_CLAUSE = /\bimport\b(?!\s*[(."']|\s+type\s+(?!from\b))[^;]*?\bfrom\s*["']/g;
const TYPE_NAME = /\b(?:type|interface|namespace)\s+([\w$]+)\s*(?:[=<{]|extends\b)/g;
const DECLARES_TYPE = /^TS(?:TypeAlias|Interface|Module)Declaration$/;

/**
 * Rules out nearly every file without parsing it.
 * @param {string} text
 */
function mayHaveNamesakes(text) {
  const imported = new Set(text.match(IMPORT_CLAUSE)?.join().match(/[\w$]+/g));
  return [...text.matchAll(TYPE_NAME)].some(([, name]) => imported.has(name));
}

/**
 * @param {string} text
 * @param {CompileRequest} request
 * @returns {Stage[]}
 */
function renameNamesakes(text, { language }) {
  if (language === "js" || !mayHaveNamesakes(text)) return [];
  /** @type {Node[]} */
  const body = parseSync(text, { lang: language, sourceType: "module" }).program.body;
  const imported = body
    .filter(({ importKind }) => importKind === "value")
    .flatMap(({ specifiers = [] }) => specifiers)
    .filter(({ importKind }) => importKind !== "type")
    .map(({ local }) => local.name);
  const edits = new Edits(text);
  for (const statement of body) {
    const { type, id, kind } = statement.declaration ?? statement;
    const isType = DECLARES_TYPE.test(type) && kind !== "global";
    if (isType && imported.includes(id.name)) edits.insert(id.end, "$type");
  }
  return [edits.apply()];
}

module.exports = { renameNamesakes };

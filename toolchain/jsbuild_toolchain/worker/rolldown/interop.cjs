// Makes the objects that pass between joined modules those that Metro's would be.
//
// Rolldown's helpers imitate Node: a namespace has no prototype and no `__esModule`, and an import
// of compiled CommonJS is a copy, which lacks what the module exports later.
"use strict";

const { loadRolldown } = require("./rolldown.cjs");

const REPLACED = /^export (var __(?:exportAll|requireESM|toESM))\b/gm;
const HELPERS = `
export var __exportAll = (all) => {
  var target = __defProp({}, "__esModule", { value: true });
  for (var name in all) __defProp(target, name, { get: all[name], enumerable: true });
  return target;
};
export var __requireESM = (all) => ("module.exports" in all ? all["module.exports"] : all);
export var __toESM = (value) => (value && value.__esModule ? value : __toESMOfNode(value));
`;

function interop() {
  const filter = { id: new RegExp(`^${loadRolldown().RUNTIME_MODULE_ID}$`) };
  const handler = (/** @type {string} */ code) => ({
    code: code.replace(REPLACED, "$1OfNode") + HELPERS,
    map: null,
  });
  return { name: "jsbuild", transform: { filter, handler } };
}

module.exports = { interop };

// Changes what the app's packages export, as they load and before anything can use it.
"use strict";

const Module = require("node:module");

/**
 * @param {RegExp} files
 * @param {(exports: any) => void} change
 */
function intercept(files, change) {
  const prototype = /** @type {any} */ (Module.prototype);
  const { load } = prototype;
  prototype.load = function (/** @type {string} */ file) {
    load.call(this, file);
    if (files.test(file)) change(this.exports);
  };
}

module.exports = { intercept };

"use strict";

const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { ignores: ["**/runtime/**"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["**/*.js"], ignores: ["**/runtime/**"], languageOptions: { sourceType: "commonjs" } },
  {
    files: ["**/*.{js,cjs}"],
    ignores: ["**/runtime/**"],
    languageOptions: { globals: globals.node },
  },
  {
    files: ["**/runtime/**"],
    languageOptions: {
      sourceType: "script",
      parserOptions: { ecmaFeatures: { globalReturn: true } },
      globals: {
        global: "readonly",
        __DEV__: "readonly",
        __METRO_GLOBAL_PREFIX__: "readonly",
        console: "readonly",
      },
    },
  },
];

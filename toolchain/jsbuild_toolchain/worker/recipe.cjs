// The split recipe's base config empties its list of modules as it loads. Nothing here uses that
// list, and it may be the only record of a released base, so it must stay as it is.
"use strict";

const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { PassThrough } = require("node:stream");
const { isTheApps } = require("./project.cjs");

const HOOKS = /\b(?:processModuleFilter|createModuleIdFactory)\b/;
const WRITES = ["writeFile", "appendFile", "truncate", "mkdir", "rm", "rmdir", "unlink"];

/**
 * Writes to paths do nothing, if `config`, or a file of the app that it has loaded, is the recipe's.
 * @param {string} config
 * @returns {() => void} Ends that, also for packages that have kept a function of `fs`.
 */
function holdRecipeWrites(config) {
  let isLoading = true;
  const isHeld = () =>
    isLoading &&
    [config, ...Object.keys(require.cache).filter(isTheApps)].some((file) => HOOKS.test(fs.readFileSync(file, "utf8")));
  /** @type {(owner: any, name: string, instead: (last: any) => unknown) => void} */
  const hold = (owner, name, instead) => {
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, given) =>
        typeof given[0] !== "number" && isHeld() ? instead(given.at(-1)) : Reflect.apply(original, self, given),
    });
  };
  for (const name of WRITES) {
    hold(fs, `${name}Sync`, () => {});
    hold(fs, name, (done) => process.nextTick(done, null));
    hold(fs.promises, name, async () => {});
  }
  hold(fs, "createWriteStream", () => new PassThrough().resume());
  syncBuiltinESMExports();
  return () => {
    isLoading = false;
  };
}

module.exports = { holdRecipeWrites };

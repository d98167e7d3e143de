// Runs `jsbuild bundle` for Gradle (`cliFile`) and Xcode (`CLI_PATH`), which start a bundler with
// Node, often with a bare PATH. It stands alone, so a copy may be kept in an app's repository.
'use strict';

const {spawnSync} = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');

/**
 * @param {string} folder
 * @returns {string[]} The folder and those above it, nearest first.
 */
function upwards(folder) {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upwards(parent)];
}

/** @param {string} file */
function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

const searchPath = (process.env.PATH || '').split(path.delimiter).filter(Boolean);
const folders = [
  // Where this file is installed: PREFIX/lib/pythonX.Y/site-packages/jsbuild/native.
  ...upwards(__dirname)
    .filter(folder => path.basename(folder) === 'site-packages')
    .flatMap(folder => ['../../../bin', '../../../../bin'].map(bin => path.join(folder, bin))),
  ...searchPath,
  ...upwards(process.cwd()).map(folder => path.join(folder, '.venv/bin')),
  ...['.local/bin', '.pyenv/shims'].map(folder => path.join(os.homedir(), folder)),
  '/opt/homebrew/bin',
  '/usr/local/bin',
];
const program =
  process.env.JSBUILD_BINARY || folders.map(folder => path.join(folder, 'jsbuild')).find(isProgram);

// Expo's projects call the same command `export:embed`.
const given = process.argv.slice(2);
const flags = ['bundle', 'export:embed'].includes(given[0]) ? given.slice(1) : given;
const PATH = [path.dirname(process.execPath), ...searchPath].join(path.delimiter);
const result = program
  ? spawnSync(program, ['bundle', ...flags], {stdio: 'inherit', env: {...process.env, PATH}})
  : undefined;
if (!result || result.error) {
  console.error(
    `error: cannot ${program ? `run ${program}` : 'find jsbuild'}. Install it with pipx, or set ` +
      'JSBUILD_BINARY to what `command -v jsbuild` prints (for Xcode, in ios/.xcode.env.local).',
  );
}
process.exitCode = result?.status ?? 1;

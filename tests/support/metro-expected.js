// Builds tests/apps/second with Metro and writes what that build holds and renders to its
// expected/ folder. Run it after a change to the app or to the headless host:
//
//   (cd tests/apps/second && npm ci) && node tests/support/metro-expected.js
'use strict';
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const workspace = path.join(__dirname, '../apps/second');
const project = path.join(workspace, 'apps/mobile');
const scratch = path.join(workspace, 'node_modules/.cache/metro');
const ENTRIES = {base: 'src/base.ts', trips: 'src/trips/index.tsx', account: 'src/account/index.tsx'};

// As React Native's command line does for a release.
process.chdir(project);
process.env.NODE_ENV = 'production';
const need = require('node:module').createRequire(path.join(project, '_'));
const {getDefaultConfig, mergeConfig} = need('@react-native/metro-config');

/** Writes one bundle without the modules in `provided`, and returns the paths of those it has. */
async function build(name, platform, provided) {
  const modules = new Set();
  const config = mergeConfig(getDefaultConfig(project), {
    reporter: {update() {}},
    watchFolders: [workspace],
    cacheStores: [new (need('metro-cache').FileStore)({root: scratch})],
    resolver: {useWatchman: false},
    serializer: {
      createModuleIdFactory: () => file => path.relative(workspace, file),
      processModuleFilter: module => !provided.has(module.path) && Boolean(modules.add(module.path)),
      ...(provided.size ? {getModulesRunBeforeMainModule: () => []} : {}),
    },
  });
  const {code} = await need('metro').runBuild(config, {entry: ENTRIES[name], platform, dev: false, minify: false});
  fs.writeFileSync(path.join(scratch, `${name}_${platform}.bundle`), code);
  return modules;
}

async function main() {
  // Metro's cache does not see edits to .env.
  if (!process.argv.includes('--keep-cache')) fs.rmSync(scratch, {recursive: true, force: true});
  fs.mkdirSync(scratch, {recursive: true});
  fs.mkdirSync(path.join(workspace, 'expected'), {recursive: true});
  for (const platform of ['ios', 'android']) {
    const base = await build('base', platform, new Set());
    const bundles = {base, trips: await build('trips', platform, base), account: await build('account', platform, base)};
    const lines = Object.entries(bundles).flatMap(([name, modules]) =>
      [...modules].filter(file => path.isAbsolute(file)).map(file => `${name} ${path.relative(workspace, file)}\n`).sort(),
    );
    fs.writeFileSync(path.join(workspace, `expected/${platform}-modules.txt`), lines.join(''));
    const files = Object.keys(bundles).map(name => path.join(scratch, `${name}_${platform}.bundle`));
    const host = [path.join(__dirname, 'headless-host.js'), '--platform', platform, '--run', 'Trips', '--run', 'Account'];
    fs.writeFileSync(path.join(workspace, `expected/${platform}.txt`), execFileSync(process.execPath, [...host, ...files]));
  }
}

main();

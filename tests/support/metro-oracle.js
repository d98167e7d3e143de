// Answers questions with Metro's and React Native's own code, under the stock config.
//
//   node metro-oracle.js APP < question.json > answer.json
//
// APP is a folder in which React Native is installed. See metro.py for the questions.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const need = require('node:module').createRequire(path.join(process.argv[2], '_'));

/** A file of a package that its `exports` does not offer. */
const inside = (name, file) => need(path.join(process.argv[2], 'node_modules', name, file));

async function resolve({root, scratch, resolver, imports}) {
  const {getDefaultConfig, mergeConfig} = need('@react-native/metro-config');
  const empty = need.resolve('metro-runtime/src/modules/empty-module.js');
  if (resolver.blockList) resolver.blockList = resolver.blockList.map(source => new RegExp(source));
  const config = mergeConfig(getDefaultConfig(root), {
    reporter: {update() {}},
    watchFolders: [root, path.dirname(empty)],
    maxWorkers: 1,
    fileMapCacheDirectory: scratch,
    resolver: {useWatchman: false, ...resolver},
  });
  const DependencyGraph = inside('metro', 'src/node-haste/DependencyGraph').default;
  const graph = new DependencyGraph(config, {watch: false});
  await graph.ready();
  const answers = imports.map(([platform, origin, name, isESMImport]) => {
    try {
      const {filePath} = graph.resolveDependency(origin, {name, data: {isESMImport, locs: []}}, platform, {});
      return filePath === empty ? '' : filePath;
    } catch {
      return null;
    }
  });
  await graph.end();
  return answers;
}

async function assets({project, platform, paths, destination}) {
  const {getAssetData} = inside('metro', 'src/Assets');
  const save = inside('@react-native/community-cli-plugin', 'dist/commands/bundle/saveAssets').default;
  const all = [];
  for (const file of paths) all.push(await getAssetData(file, path.relative(project, file), [], platform, '/assets'));
  console.info = () => {};
  await save(all, platform, destination);
  return all.map(({files, fileSystemLocation, ...metadata}) => metadata);
}

function sizes({images}) {
  const {getAssetSize} = inside('metro', 'src/Assets');
  return images.map(hex => {
    try {
      const {width, height} = getAssetSize('png', Buffer.from(hex, 'hex'), 'image');
      return [width, height];
    } catch {
      return null;
    }
  });
}

async function main() {
  const question = JSON.parse(fs.readFileSync(0, 'utf8'));
  process.stdout.write(JSON.stringify(await {resolve, assets, sizes}[question.kind](question)));
}

main();

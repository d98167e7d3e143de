// Metro's own base for utils.js in the current folder, with the split recipe's path ids.
//
//   node metro-base.js OUT
const fs = require('node:fs');
const path = require('node:path');

const root = process.cwd();
const need = name => require(require.resolve(name, {paths: [root]}));
const {getDefaultConfig, mergeConfig} = need('@react-native/metro-config');
const installed = fs.realpathSync('node_modules');
const config = mergeConfig(getDefaultConfig(root), {
  reporter: {update() {}},
  watchFolders: [root, path.join(installed, 'metro-runtime')],
  maxWorkers: 1,
  cacheStores: [],
  fileMapCacheDirectory: root,
  resolver: {useWatchman: false},
  serializer: {
    createModuleIdFactory: () => file => path.relative(root, file).replaceAll('/', '_'),
    getPolyfills: () => [],
  },
});
need('metro')
  .runBuild(config, {entry: 'utils.js', platform: 'ios', dev: false, minify: false})
  .then(({code}) => fs.writeFileSync(process.argv[2], code));

module.exports = {
  presets: ['module:@react-native/babel-preset'],
  plugins: [
    ['module-resolver', {root: ['./src'], extensions: ['.js', '.ts', '.tsx', '.json'], alias: {'@': './src', '@art': './art'}}],
    ['module:react-native-dotenv', {moduleName: '@env', path: '.env'}],
    ['@babel/plugin-proposal-decorators', {version: 'legacy'}],
    '@babel/plugin-transform-export-namespace-from',
    'react-native-worklets/plugin',
  ],
  env: {production: {plugins: [['transform-remove-console', {exclude: ['error']}]]}},
};

// Rollup's build of a library, as `cjs` and `es` with maps: node rollup-build.mjs ENTRY OUT
import {nodeResolve} from '@rollup/plugin-node-resolve';
import {rollup} from 'rollup';

const [input, out] = process.argv.slice(2);
const plugins = [nodeResolve()];
if (input.endsWith('.ts')) {
  const {default: typescript} = await import('@rollup/plugin-typescript');
  // Like a library_bundle without `declarations`, it checks no types.
  plugins.push(typescript({noCheck: true, outDir: out}));
}
const bundle = await rollup({input, plugins, onwarn() {}});
await bundle.write({format: 'cjs', file: `${out}/library.cjs`, sourcemap: true});
await bundle.write({format: 'es', file: `${out}/library.mjs`, sourcemap: true});
process.exit();

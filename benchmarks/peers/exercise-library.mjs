// Prints what a library's exports are, and what each does with some arguments:
// node exercise-library.mjs FILE
import {createRequire} from 'node:module';
import {inspect} from 'node:util';

Math.random = () => 0.25;
Date.now = () => 1e12;
globalThis.setTimeout = globalThis.setInterval = () => 1;
Error.stackTraceLimit = 0;
const file = process.argv[2];
const library = file.endsWith('.cjs') ? createRequire(file)(file) : await import(file);
process.on('uncaughtException', () => {}).on('unhandledRejection', () => {});

const double = value => value * 2;
const samples = () => [
  [],
  [3],
  [2, 5],
  ['Héllo, big world'],
  [[3, 1, 2, 1]],
  [[3, 1, 2], double],
  [double, [3, 1, 2]],
  [2, [3, 1, 2]],
  [{a: {b: 1}, c: [2]}, 'a.b'],
  ['a', {a: 1}],
];
// These never return, or change the library itself, with the arguments above.
const SKIPPED = new Set(['unfold', 'until', 'generate', 'expand', 'repeat', 'retry', 'mixin']);

/** An Observable's first values; an operator's, over three numbers; anything else as it is. */
function settle(value) {
  if (library.Observable && typeof value === 'function') value = value(library.of(1, 2, 3));
  if (!library.isObservable?.(value)) return typeof value === 'function' ? value.length : value;
  const seen = [];
  const error = ({name}) => seen.push(name);
  value.pipe(library.take(5)).subscribe({next: item => seen.push(item), error}).unsubscribe();
  return seen;
}

// A bundler may rename a function or class that shares its name with another.
const shown = value => inspect(value, {depth: 2}).replace(/\[(Function|class)[^\]]*\]|\$\d+/g, '');
let calls = 0;
for (const name of Object.keys(library).sort()) {
  console.log(name, typeof library[name]);
  if (typeof library[name] !== 'function' || SKIPPED.has(name)) continue;
  for (const parameters of samples()) {
    try {
      const result = settle(Reflect.apply(library[name], undefined, parameters));
      console.log(' ', shown(result instanceof Error ? result.message : result));
      calls++;
    } catch (error) {
      console.log('  throws', error?.name);
    }
  }
}
process.stdout.write(`${calls} calls returned\n`, () => process.exit());

import {readFileSync} from 'node:fs';

/** A Rollup plugin. The file that it reads is an input of the build: edit it, and build again. */
export default ({file}) => ({
  name: 'version',
  resolveId: id => (id === 'virtual:version' ? '\0version' : null),
  load: id =>
    id === '\0version' ? `export default ${JSON.stringify(readFileSync(file, 'utf8').trim())}` : null,
});

// jsbuild run //examples/node:count -- README.md
const fs = require('node:fs');
const path = require('node:path');
const {rank} = require('./words');

if (require.main === module) {
  const file = process.argv[2] ?? path.join(__dirname, 'sample.txt');
  for (const [word, count] of rank(fs.readFileSync(file, 'utf8')).slice(0, 2)) {
    console.log(count, word);
  }
}

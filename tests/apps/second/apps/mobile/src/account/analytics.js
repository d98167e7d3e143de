// @flow
let name: string = 'no analytics';
try {
  name = require('an-optional-package').name;
} catch {}

export const analytics = name;

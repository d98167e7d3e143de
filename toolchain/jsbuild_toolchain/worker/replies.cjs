// A reply to Python is a line of JSON on descriptor 3, so a plugin may print what it likes.
"use strict";

const { writeSync } = require("node:fs");

const REPLIES = 3;

/** @param {object} reply */
function send(reply) {
  const line = Buffer.from(`${JSON.stringify(reply)}\n`);
  for (let done = 0; done < line.length; ) done += writeSync(REPLIES, line, done);
}

module.exports = { send };

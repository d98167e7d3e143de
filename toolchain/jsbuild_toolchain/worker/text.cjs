// Offsets, lines and edits. Every stage of compiling keeps a way back to the one before it.
"use strict";

const { codec } = require("./libraries.cjs");

/** @import {Position, Stage} from "./types" */

const JS_LINE_BREAK = /[\n\u2028\u2029]/g;
const NEWLINE = /\n/g;

/** A fault in the file being compiled. */
class SourceError extends Error {
  /**
   * @param {string} message
   * @param {number} [offset] In the text of the stage that threw.
   */
  constructor(message, offset) {
    super(message);
    this.offset = offset;
  }
}

/**
 * The index of the last item whose key is at most `value`, or -1.
 * @template T
 * @param {T[]} items
 * @param {number} value
 * @param {(item: T) => number} key
 */
function floor(items, value, key) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @param {number} value */
const itself = (value) => value;
/** @param {number[]} values */
const first = (values) => values[0];

class Lines {
  /**
   * @param {string} text
   * @param {RegExp} [lineBreak]
   */
  constructor(text, lineBreak = JS_LINE_BREAK) {
    this.starts = [0];
    lineBreak.lastIndex = 0;
    while (lineBreak.test(text)) this.starts.push(lineBreak.lastIndex);
  }

  /**
   * The line, from 0, that holds an offset.
   * @param {number} offset
   */
  lineOf(offset) {
    return floor(this.starts, offset, itself);
  }

  /**
   * @param {number} offset
   * @returns {Position}
   */
  position(offset) {
    const line = this.lineOf(offset);
    return [line + 1, offset - this.starts[line]];
  }
}

/**
 * The stage that a compiler's output and source map make. Code with no origin goes back to -1.
 * @param {string} input
 * @param {string} code
 * @param {string} mappings
 * @param {RegExp} inputBreak What that compiler takes for the end of a line in its input.
 * @returns {Stage}
 */
function mapped(input, code, mappings, inputBreak) {
  /** @type {number[][][]} */
  const segments = codec().decode(mappings);
  const { starts } = new Lines(input, inputBreak);
  const lines = new Lines(code, NEWLINE);
  return {
    code,
    back(offset) {
      const line = lines.lineOf(offset);
      const row = segments[line] ?? [];
      const segment = row[Math.max(floor(row, offset - lines.starts[line], first), 0)];
      return segment?.length > 1 && segment[2] < starts.length
        ? starts[segment[2]] + segment[3]
        : -1;
    },
  };
}

/** Changes to a text. One that lies inside a replaced range is dropped with it. */
class Edits {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    /** @type {{start: number, end: number, text: string, origin: number}[]} */
    this.list = [];
    this.leading = 0;
  }

  /**
   * @param {number} start
   * @param {number} end
   * @param {string} text
   * @param {number} [origin] The offset that the new text stands for.
   */
  replace(start, end, text, origin = start) {
    this.list.push({ start, end, text, origin });
  }

  /**
   * @param {number} at
   * @param {string} text
   * @param {number} [origin]
   */
  insert(at, text, origin = at) {
    this.replace(at, at, text, origin);
  }

  /**
   * Inserts ahead of what `insert` puts at the same place.
   * @param {number} at
   * @param {string} text
   * @param {number} [origin]
   */
  lead(at, text, origin = at) {
    this.list.splice(this.leading++, 0, { start: at, end: at, text, origin });
  }

  /** @returns {Stage & {forward(offset: number): number}} */
  apply() {
    const widthRank = (/** @type {{start: number, end: number}} */ { start, end }) =>
      start === end ? this.text.length + 1 : end;
    this.list.sort((a, b) => a.start - b.start || widthRank(b) - widthRank(a));
    let code = "";
    let done = 0;
    /** Each applied edit: its start and end in the output, its end in the input, its origin. */
    const spans = [[0, 0, 0, 0]];
    for (const { start, end, text, origin } of this.list) {
      if (start < done) continue;
      code += this.text.slice(done, start);
      spans.push([code.length, code.length + text.length, end, origin]);
      code += text;
      done = end;
    }
    return {
      code: code + this.text.slice(done),
      back(offset) {
        const span = spans[floor(spans, offset, first)];
        return offset < span[1] ? span[3] : span[2] + offset - span[1];
      },
      forward(offset) {
        const span = spans[floor(spans, offset, (item) => item[2])];
        return span[1] + offset - span[2];
      },
    };
  }
}

module.exports = { Edits, JS_LINE_BREAK, Lines, NEWLINE, SourceError, mapped };

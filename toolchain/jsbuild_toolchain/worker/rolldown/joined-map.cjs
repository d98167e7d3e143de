// The map of a joined module, in the form of Python's ModuleMap, and each source's share of it.
"use strict";

const { codec } = require("../libraries.cjs");

/**
 * A column, a part, a line and column in its source, and a name. Part 0 is the code that joins.
 * @typedef {[number, number, number, number, string?]} Segment
 */

class JoinedMap {
  constructor() {
    /** @type {Segment[][]} */
    this.rows = [];
    /** @type {Map<number, number>} Characters, by part. Compiled code is ASCII. */
    this.sizes = new Map([[0, 0]]);
  }

  /**
   * @param {string} code Whole lines.
   * @param {Segment[][]} rows
   */
  add(code, rows) {
    code.split("\n").forEach((line, row) => {
      const segments = rows[row] ?? [];
      segments.forEach(([column, part], at) => {
        const size = (segments[at + 1]?.[0] ?? line.length + 1) - (at ? column : 0);
        this.sizes.set(part, (this.sizes.get(part) ?? 0) + size);
      });
      this.rows.push(segments.filter(([, part], at) => part !== 0 || segments[at - 1]?.[1] !== 0));
    });
  }

  finish() {
    this.rows[0] = [[0, 0, 0, 0]];
    // The linker needs the last segment to point into the last source.
    const order = [...this.sizes.keys()];
    let last = this.rows[0][0];
    for (const row of this.rows) last = row.at(-1) ?? last;
    if (last[1] !== 0) order.push(...order.splice(order.indexOf(last[1]), 1));
    else if (order.length > 1) order.push(0);
    const sources = new Map(order.map((part, index) => [part, index]));
    /** @type {Map<string, number>} */
    const names = new Map();
    let lastName = 0;
    const rows = this.rows.map((segments, row) =>
      segments.map(([column, part, line, sourceColumn, name]) => {
        const segment = [column, row && sources.get(part), line, sourceColumn];
        if (name === undefined) return segment;
        lastName = names.get(name) ?? names.size;
        names.set(name, lastName);
        return [...segment, lastName];
      }),
    );
    const map = [codec().encode(rows), [...names.keys()], last[2], last[3], lastName];
    return { map, sources: order, sizes: [...this.sizes] };
  }
}

module.exports = { JoinedMap };

// Ends a build whose plugin has hung, and names the hook.
//
// The time limit is kept on a second thread, since a hook may never give the first one back.
"use strict";

const { Worker, isMainThread, parentPort } = require("node:worker_threads");
const { send } = require("../replies.cjs");

const TICK_MS = 100;
const QUIET_TICKS = 5;
// Of processor time. An idle process uses a tenth of it in a tick.
const BUSY_MICROSECONDS = 3000;

class Watchdog {
  /** @param {(message: string) => void} fail */
  constructor(fail) {
    /** @type {Map<number, string>} */
    this.pending = new Map();
    this.calls = 0;
    this.thread = new Worker(__filename, { execArgv: [] });
    this.thread.unref();
    // Rolldown holds Node's event loop open while it waits, so the loop never ends by itself. It
    // has drained when it holds nothing new, and no thread works for a native tool either.
    void [process.stdout, process.stderr];
    const ticker = setInterval(() => tick(), TICK_MS);
    // The ticker and the two streams. What else is open now, such as a file, soon closes.
    const ours = 1 + process.getActiveResourcesInfo().filter((kind) => kind === "PipeWrap").length;
    let [quiet, usage, calls] = [0, process.cpuUsage(), 0];
    const tick = () => {
      const { user, system } = process.cpuUsage(usage);
      const waits = process.getActiveResourcesInfo().length > ours;
      quiet = waits || calls !== this.calls || user + system > BUSY_MICROSECONDS ? 0 : quiet + 1;
      [usage, calls] = [process.cpuUsage(), this.calls];
      if (quiet < QUIET_TICKS || this.pending.size === 0) return;
      clearInterval(ticker);
      // An earlier hook may only be waiting for the last.
      const what = [...this.pending.values()].at(-1);
      fail(`${what} never finishes: it waits for a promise that nothing is left to settle`);
    };
  }

  /**
   * @template T
   * @param {string} what
   * @param {number} seconds
   * @param {() => T} call
   * @returns {T}
   */
  run(what, seconds, call) {
    const number = ++this.calls;
    const end = () => {
      this.pending.delete(number);
      this.thread.postMessage([number]);
    };
    this.pending.set(number, what);
    this.thread.postMessage([number, what, seconds]);
    /** @type {any} */
    let result;
    try {
      result = call();
      return result;
    } finally {
      if (typeof result?.then === "function") result.then(end, end);
      else end();
    }
  }
}

function keepTime() {
  /** @type {Map<number, {what: string, seconds: number, timer: NodeJS.Timeout}>} */
  const running = new Map();
  const expire = (/** @type {number} */ number) => {
    const { what, seconds } = running.get(number) ?? {};
    const last = [...running.values()].at(-1)?.what;
    const also = last === what ? "" : `; ${last} is running too`;
    const cure = "if it needs longer, raise the plugin's `timeout`";
    const error = `${what} has not finished after ${seconds} s${also}\n  ${cure}`;
    send({ error });
    process.kill(process.pid, "SIGKILL");
  };
  parentPort?.on("message", ([number, what, seconds]) => {
    clearTimeout(running.get(number)?.timer);
    if (!what) running.delete(number);
    else running.set(number, { what, seconds, timer: setTimeout(expire, seconds * 1000, number) });
  });
}

if (!isMainThread) keepTime();

module.exports = { Watchdog };

// How long a warm mocha waits: for a test, and for a run.
"use strict";
const stall = require("./stall.cjs");

const { setTimeout, clearTimeout } = globalThis; // Tests may fake them.
const LEAST_PATIENCE = 60;

const hurried = new WeakSet(); // A hook runs many times.
let watchdog;

// within returns what a run gives, or undefined if that takes too long. Meanwhile only the run keeps node busy.
function within(milliseconds, running) {
  const late = new Promise((resolve) => (watchdog = setTimeout(resolve, milliseconds)));
  process.stdin.unref();
  return Promise.race([running, late]).finally(() => {
    clearTimeout(watchdog);
    process.stdin.ref();
  });
}

// limit gives up on a test that a defect keeps waiting, which saves the process. Later tests that wait in the same run
// get less time. In haste, it gives up as soon as node has nothing left to wait for but the time limits.
function limit(runner, patience, { hasty, usual }) {
  let timer;
  const giveUp = () => {
    patience = Math.min(patience, LEAST_PATIENCE);
    runner.currentRunnable?.callback?.(new Error("Test timed out in the time that guardprobe gives it."));
  };
  runner.on("test", (test) => {
    clearTimeout(timer);
    timer = setTimeout(giveUp, patience).unref();
    if (hasty) hurry(test, giveUp, usual);
  });
  if (hasty) runner.on("hook", (hook) => hurried.has(hook) || hurry(hook, giveUp, usual));
  for (const event of ["test end", "end"]) runner.on(event, () => clearTimeout(timer));
}

// hurry has giveUp called if node runs out of work while the function of a test or a hook is awaited.
function hurry(test, giveUp, usual) {
  hurried.add(test);
  const { run, resetTimeout } = test;
  test.resetTimeout = function () {
    resetTimeout.call(this);
    this.timer?.unref();
  };
  test.run = function (ended) {
    watchdog.unref();
    const stop = stall.watch(giveUp, usual);
    return run.call(this, (...outcome) => {
      watchdog.ref();
      stop();
      return ended(...outcome);
    });
  };
}

module.exports = { LEAST_PATIENCE, limit, within };

// The sockets, servers, timers and children that a run leaves behind. They belong to the process, and outlive the run's
// global object.
"use strict";
const { Server, Socket } = require("node:net");
const process = require("node:process"); // Tests may replace the global one.
const { setImmediate } = require("node:timers/promises");

const TURNS_TO_CLOSE = 3;

const count = () => process.getActiveResourcesInfo().filter((kind) => /^(TCP|UDP|Process)/.test(kind)).length;

const timers = () => process.getActiveResourcesInfo().filter((kind) => /^(Timeout|Immediate)$/.test(kind)).length;

// The timers that the present run has set. Its global object takes these functions from the process's.
const started = new Set();
let onNextTimer;
for (const name of ["setTimeout", "setInterval"]) {
  const apply = (set, self, args) => {
    const timer = Reflect.apply(set, self, args);
    started.add(timer);
    const take = onNextTimer;
    onNextTimer = undefined;
    take?.(timer, args[0]);
    return timer;
  };
  globalThis[name] = new Proxy(globalThis[name], { apply });
}

// nextTimer has a function called with the next timer that is set, and with that timer's own function.
const nextTimer = (take) => void (onNextTimer = take);

// close tells nobody, as the end of a process would not.
function close(handle) {
  const isStandard = [0, 1, 2].includes(handle.fd);
  if (isStandard || !(handle instanceof Socket || handle instanceof Server)) return;
  handle.removeAllListeners().on("error", () => {});
  if (handle instanceof Socket) handle.destroy();
  else handle.close();
}

// watch returns a function that reports whether all that was opened since is gone. If mayClose, it sees to that first.
function watch(mayClose) {
  const before = new Set(process._getActiveHandles());
  const open = count();
  started.clear();
  return async () => {
    if (mayClose && count() > open) process._getActiveHandles().filter((handle) => !before.has(handle)).forEach(close);
    for (let turn = 0; turn < TURNS_TO_CLOSE && count() > open; turn++) await setImmediate();
    for (const timer of started) if (mayClose && timer.hasRef()) clearTimeout(timer); // node's own hold no reference.
    return count() <= open;
  };
}

module.exports = { close, nextTimer, timers, watch };

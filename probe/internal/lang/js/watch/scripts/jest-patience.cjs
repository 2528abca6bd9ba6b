// Has jest itself give up on a test that a defect keeps waiting, which saves the process. A test or a hook that is
// given a time limit of its own keeps that.
"use strict";
const vm = require("node:vm");

const TIMEOUT = Symbol.for("TEST_TIMEOUT_SYMBOL"); // jest.setTimeout writes it, and the run reads it as it starts.
const JESTS_DEFAULT = 5000;

let limits;

vm.createContext = new Proxy(vm.createContext, {
  apply(create, self, args) {
    const context = Reflect.apply(create, self, args);
    if (!limits) return context;
    const run = limits;
    const get = () => Math.min(run.own, run.patience);
    const set = (milliseconds) => (run.own = milliseconds);
    return Object.defineProperty(context, TIMEOUT, { get, set, configurable: true });
  },
});

// limit holds for the runs from now on. With no patience they keep the project's own limit.
function limit(patience, configured) {
  limits = patience ? { patience, own: configured ?? JESTS_DEFAULT } : undefined;
}

// ranOut reports whether the patience, and not a limit of the project's, ended a test or a hook of a run's report.
function ranOut(report) {
  if (!limits || limits.own <= limits.patience) return false;
  const [{ message, assertionResults }] = report.testResults;
  const messages = [message ?? "", ...assertionResults.flatMap((result) => result.failureMessages)];
  return messages.some((text) => text.includes(`Exceeded timeout of ${limits.patience} ms`));
}

module.exports = { limit, ranOut };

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
    let { own } = limits;
    const { patience } = limits;
    const get = () => Math.min(own, patience);
    const set = (milliseconds) => (own = milliseconds);
    return Object.defineProperty(context, TIMEOUT, { get, set, configurable: true });
  },
});

// limit holds for the runs from now on. With no patience they keep the project's own limit.
function limit(patience, configured) {
  limits = patience ? { patience, own: configured ?? JESTS_DEFAULT } : undefined;
}

module.exports = { limit };

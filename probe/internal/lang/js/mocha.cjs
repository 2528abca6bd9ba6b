// Loaded by mocha's own command, which has applied the project's settings by the time that it loads the test files.
// It narrows the run to some tests of one file, and writes a line of JSON for each event. mocha.go reads those.
"use strict";
// The loader esm, which may come first, knows no "node:" in a module's name.
const { readFileSync } = require("fs");
const { resolve } = require("path");
const { closeSync, openSync, writeSync } = require("./disk.cjs");

const { setTimeout } = globalThis; // Tests may fake these.
const { stringify } = JSON;
const { pkg, ordersFile } = JSON.parse(process.env.GUARDPROBE_MOCHA);
const Mocha = require(pkg).default ?? require(pkg);

// mocha waits for all that a run leaves behind, and that may be a server which only another file would close.
const LINGER_MS = 1000;

// noteDeclarations keeps the stack of each test's declaration, since mocha knows no lines.
function noteDeclarations() {
  const stacks = new WeakMap();
  const { addTest } = Mocha.Suite.prototype;
  Mocha.Suite.prototype.addTest = function (test) {
    stacks.set(test, new Error());
    return addTest.call(this, test);
  };
  return (test) => stacks.get(test.retriedTest?.() ?? test)?.stack;
}

const declarationOf = noteDeclarations();
const testsIn = (suite) => [...suite.tests, ...suite.suites.flatMap(testsIn)];

function spell(error) {
  const head = `${error?.name}: ${error?.message}`;
  const stack = typeof error?.stack === "string" ? error.stack : "";
  return stack.startsWith(error?.name) && stack.includes(error.message) ? stack : `${head}\n${stack}`;
}

function prune(suite, isKept) {
  suite.tests = suite.tests.filter(isKept);
  for (const inner of suite.suites) prune(inner, isKept);
}

// A Report follows one run. A test that is tried again is a new object, which stands for the first.
class Report {
  #ended = new Set();
  #chosen = [];
  #broken = false;

  constructor(orders, files) {
    this.orders = orders;
    this.pattern = new RegExp(orders.pattern);
    this.earlier = new Set(orders.suite ? files.slice(0, files.indexOf(orders.file)) : []);
    this.descriptor = openSync(orders.report, "w");
    this.write({ files });
  }

  write(event) {
    if (this.descriptor !== undefined) writeSync(this.descriptor, `${stringify(event)}\n`);
  }

  close() {
    closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  follow(runner) {
    const declared = testsIn(runner.suite); // An .only has not yet taken the others away.
    runner.on("start", () => this.#start(runner, declared));
    runner.on("pass", (test) => this.#record(test, { state: "passed" }));
    runner.on("pending", (test) => this.#record(test, { state: "skipped" }));
    runner.on("fail", (runnable, error) => this.#fail(runnable, spell(error)));
    runner.on("end", () => this.#end());
  }

  #isChosen = (test) => test.file === this.orders.file && this.pattern.test(test.fullTitle());

  #start(runner, declared) {
    const all = [...new Set([...declared, ...testsIn(runner.suite)])];
    this.#chosen = all.filter(this.#isChosen);
    const others = all.filter((test) => test.file === this.orders.file && !this.#isChosen(test));
    const unchosen = others.map((test) => test.titlePath());
    this.write({ started: true, declaring: [...new Set(all.map((test) => test.file))], unchosen });
    prune(runner.suite, (test) => this.#isChosen(test) || this.earlier.has(test.file));
    runner.fullStackTrace = true;
  }

  #record(test, event) {
    this.#ended.add(test.retriedTest?.() ?? test);
    const elsewhere = test.file !== this.orders.file;
    this.write({ ...event, titles: test.titlePath(), elsewhere, declared: elsewhere ? "" : declarationOf(test) });
  }

  #fail(runnable, message) {
    if (runnable.type === "test") return this.#record(runnable, { state: "failed", message });
    this.#broken = true;
    const { parent, ctx } = runnable;
    const forEach = runnable.type === "hook" && /^"(before|after) each"/.test(runnable.title) && ctx.currentTest;
    if (forEach) return this.#record(ctx.currentTest, { state: "failed", inHook: true, message });
    const isBelow = (inner) => Boolean(inner) && (inner === parent || isBelow(inner.parent));
    for (const test of this.#chosen.filter(isBelow)) this.#record(test, { state: "unprepared", message });
    return this.write({ state: "failed", elsewhere: true });
  }

  #end() {
    for (const test of this.#chosen) {
      if (!this.#ended.has(test)) this.#record(test, { state: this.#broken ? "cut-off" : "skipped" });
    }
    this.write({ end: true });
  }
}

// narrow sets up an instance that has loaded no file yet, and returns its report. It calls begun with the runner.
function narrow(mocha, orders, begun) {
  const files = mocha.files.map((file) => resolve(file));
  const report = new Report(orders, files);
  const unneeded = new Set(orders.unneeded);
  mocha.files = files.filter((file) => !unneeded.has(file));
  mocha.suite.bail(false);
  mocha._reporter = function (runner) {
    report.follow(runner);
    begun(runner, this);
  };
  return report;
}

// beforeLoading has a function called with the command's instance, before that loads its files.
function beforeLoading(call) {
  const { loadFiles, loadFilesAsync } = Mocha.prototype;
  const originals = loadFilesAsync ? { loadFiles, loadFilesAsync } : { loadFiles };
  for (const [name, load] of Object.entries(originals)) {
    Mocha.prototype[name] = function (...args) {
      Object.assign(Mocha.prototype, originals); // A test may start a mocha of its own.
      delete process.env.GUARDPROBE_MOCHA;
      call(this);
      return load.apply(this, args);
    };
  }
}

function endSoon(_, reporter) {
  reporter.done = (failures, exit) => {
    exit(failures);
    setTimeout(() => process.exit(), LINGER_MS).unref();
  };
}

if (ordersFile) {
  const orders = JSON.parse(readFileSync(ordersFile, "utf8"));
  beforeLoading((mocha) => narrow(mocha, orders, endSoon));
}

module.exports = { Mocha, LINGER_MS, narrow, pkg, spell };

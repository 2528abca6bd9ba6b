// A jest runner that keeps jest's settings, file map and transformed files warm. jest's own runner does each run,
// which gives it a new global object and new modules.
"use strict";
const { createRequire } = require("node:module");
const hook = require("./hook.cjs");
const patience = require("./jest-patience.cjs");
const leftovers = require("./leftovers.cjs");
const warm = require("./warm.cjs");
require("./compiled.cjs");

// The time for loading a file, beside that of its tests.
const NEW_FILE_MS = 60_000;
const KNOWN_FILE_MS = 4000;

// near loads a package as the packages before it on the way would.
function near(from, ...names) {
  return require(names.reduce((file, name) => createRequire(file).resolve(name), from));
}

const Base = near(`${process.env.GUARDPROBE_JEST}/package.json`, "@jest/core", "jest-runner").default;

// Code that outlives a run may own a socket that was opened in it, as a pool of connections does.
const hasLastingCode = (globalConfig, config) => Boolean(globalConfig.globalSetup) ||
  config.globalSetup || !/\/node_modules\/jest-environment-(node|jsdom)\//.test(config.testEnvironment);

module.exports = class {
  supportsEventEmitters = false;
  isSerial = true;

  constructor(globalConfig, context) {
    Object.assign(this, { globalConfig, context });
  }

  runTests(tests, watcher) {
    let idleTimers;
    return warm.serve(async (request) => {
      const own = tests.filter((test) => test.path === request.file);
      if (own.length !== 1) throw new Error("this file needs a process for each run");
      const [started, folder, reused] = [performance.now(), process.cwd(), Boolean(own[0].ran)];
      const isClear = leftovers.watch(!hasLastingCode(this.globalConfig, own[0].context.config));
      idleTimers ??= leftovers.timers();
      own[0].ran = true;
      const waiting = patience.watch(request, own[0].context.config);
      const room = reused ? KNOWN_FILE_MS : NEW_FILE_MS;
      const report = await warm.within(request.timeout + room, this.run(own[0], request, watcher));
      const timedOut = !report || waiting.ranOut;
      const hasWaited = timedOut || waiting.isStuck;
      const isSpoiled = !report || !(await isClear()) || process.cwd() !== folder;
      const ended = isSpoiled || (hasWaited && leftovers.timers() > idleTimers); // The code that waited may go on.
      const [elapsed, pace, stuck] = [performance.now() - started, waiting.pace, waiting.isStuck];
      return { report: timedOut ? undefined : report, ended, timedOut, elapsed, pace, stuck };
    });
  }

  async run(test, request, watcher) {
    hook.begin(request.settings);
    const runner = new Base({ ...this.globalConfig, testNamePattern: request.pattern || undefined }, this.context);
    let [results, message] = [[], ""];
    runner.on("test-file-success", ([, file]) => void ([results, message] = [file.testResults, file.failureMessage]));
    runner.on("test-file-failure", ([, error]) => void (message = `${error?.stack ?? error}`));
    await runner.runTests([test], watcher, { serial: true });
    const brief = (detail) => (detail?.matcherResult ? { matcherResult: {} } : {}); // The whole may not be JSON.
    const assertionResults = results.map((result) => ({ ...result, failureDetails: result.failureDetails.map(brief) }));
    return { testResults: [{ name: test.path, status: message ? "failed" : "passed", message, assertionResults }] };
  }
};

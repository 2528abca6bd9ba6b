// Has jest itself give up on a test that a defect keeps waiting, which saves the process. A test or a hook that is
// given a time limit of its own keeps that.
"use strict";
const leftovers = require("./leftovers.cjs");
const stall = require("./stall.cjs");

const SLOWDOWN = 10;
const HASTY_ROOM_MS = 1300;
const TEAR_DOWN_ROOM_MS = 400;
const RETRIES = Symbol.for("RETRY_TIMES");

let present;

// A Watch follows the events of one run, and sets the time limit before each test and each hook.
class Watch {
  ranOut = false; // The patience, and not a limit of the project's, ended a test or a hook.
  isStuck = false; // Any limit ended the tear-down of a test that had failed.
  pace = { longest: 0, tearDown: 0 }; // The longest time of any test or hook, and of a tear-down hook.
  #own;
  #began;
  #isShortened = false;
  #hasFailed = false;
  #stopHurrying;

  constructor(request) {
    this.request = request;
  }

  follow(event, state, global) {
    const isTearDown = /^after/.test(event.hook?.type);
    // A failed test often leaves a client open, for which its tear-down then waits. That changes nothing of its result.
    const isAftermath = isTearDown && this.#hasFailed && this.request.settings.tests === 1 && !global[RETRIES];
    if (event.name === "hook_start" || event.name === "test_fn_start") {
      [this.#own, this.#began] = [state.testTimeout, performance.now()];
      state.testTimeout = Math.min(this.#own, this.#patience(isAftermath));
      this.#isShortened = state.testTimeout < this.#own;
      if (this.request.hasty && this.request.settings.site) this.#hurry();
    } else if (/^(hook|test_fn)_(success|failure)$/.test(event.name)) {
      leftovers.nextTimer(undefined);
      this.#stopHurrying?.();
      this.#ended(event, state.testTimeout, isTearDown, isAftermath);
      if (this.#isShortened) state.testTimeout = this.#own;
    }
  }

  // hurry lets the time limit that jest sets next run out as soon as nothing else is left that could end the wait.
  #hurry() {
    const usual = this.request.pace?.longest ?? this.request.usual;
    leftovers.nextTimer((timer, runOut) => {
      this.#stopHurrying = stall.watch(() => runOut(), usual, timer, process.stdin);
    });
  }

  #patience(isAftermath) {
    const { settings, timeout, hasty, careful, stuck, pace: clean } = this.request;
    if (!settings.site) return Infinity;
    if (!clean) return timeout;
    if (isAftermath && !stuck) return timeout; // It may only be slow, and have things to remove.
    if (isAftermath) return Math.min(timeout, TEAR_DOWN_ROOM_MS + Math.ceil(SLOWDOWN * clean.tearDown));
    return hasty && !careful ? Math.min(timeout, HASTY_ROOM_MS + Math.ceil(SLOWDOWN * clean.longest)) : timeout;
  }

  #ended(event, limit, isTearDown, isAftermath) {
    const elapsed = performance.now() - this.#began;
    this.pace.longest = Math.max(this.pace.longest, elapsed);
    if (isTearDown) this.pace.tearDown = Math.max(this.pace.tearDown, elapsed);
    const isLate = typeof event.error === "string" && event.error.includes(`timeout of ${limit} ms`);
    this.isStuck ||= isLate && isAftermath;
    this.ranOut ||= isLate && !isAftermath && this.#isShortened;
    this.#hasFailed ||= event.name === "test_fn_failure";
  }
}

const followed = new Set();

// followEvents has the framework in a file tell of its events, as it does an environment that asks for them.
function followEvents(file) {
  if (followed.has(file)) return;
  followed.add(file);
  const exports = require(file);
  const run = exports.default ?? exports;
  require.cache[require.resolve(file)].exports = (globalConfig, config, environment, ...more) => {
    const [watch, handle] = [present, environment.handleTestEvent];
    environment.handleTestEvent = (event, state) => {
      watch.follow(event, state, environment.global);
      return handle?.call(environment, event, state);
    };
    return run(globalConfig, config, environment, ...more);
  };
}

// watch returns the Watch of the run that is about to start.
function watch(request, config) {
  if (config.testRunner.includes("/jest-circus/")) followEvents(config.testRunner);
  present = new Watch(request);
  return present;
}

module.exports = { watch };

// Runs a file of node:test again and again in one process, whose flags choose the tests. node has only one root for
// them, so each run is a suite around the file. It gets new modules, and the process is put back as it was.
"use strict";
const { describe, mock, test } = require("node:test");
const { closeSync, openSync, writeSync } = require("./disk.cjs");
const hook = require("./hook.cjs");
const modules = require("./modules.cjs");
const stall = require("./stall.cjs");
const warm = require("./warm.cjs");

const SUITE = "guardprobe";
const ANCHOR = "guardprobe's anchor"; // The flags choose this test too, or node would drop the suite as it loads.

// How a test ends that node has given up on, and one for which a process of its own would wait for ever.
const STUCK = {
  failure: "cancelledByParent",
  message: "Promise resolution is still pending but the event loop has already resolved",
};
const STALLED = { failure: "testTimeoutFailure", message: "Test timed out in the time that guardprobe gives it." };

// The time for loading the file, beside that of its tests.
const NEW_FILE_MS = 60_000;
const KNOWN_FILE_MS = 4000;

// How long to wait for what a run leaves behind. That may yet fail a green one.
const LINGER_MS = { green: 1000, red: 50 };

const { setTimeout, clearTimeout } = globalThis; // Tests may fake these.
const { parse, stringify } = JSON;
const now = performance.now.bind(performance);

let present; // The run that is under way.

// A Run takes the lines of reporter.mjs, and keeps those that a process of its own would have written.
class Run {
  hasFailed = false;
  hasStrayError = false;
  isWhole = true; // All of its tests were in the suite.
  elapsed = 0; // What later limits are a multiple of. Loading counts for little, since a defect seldom slows it.
  #whyStuck = STUCK;
  #stop = new AbortController();
  #descriptor;
  #timer;
  #end;

  constructor(report) {
    this.#descriptor = openSync(report, "w");
  }

  add(line) {
    const event = parse(line);
    const [suite, ...titles] = event.titles ?? [SUITE, ANCHOR];
    const isStuck = this.#stop.signal.aborted && event.failure;
    const asAlone = isStuck ? this.#whyStuck : {};
    this.isWhole &&= suite === SUITE;
    this.hasFailed ||= Boolean(event.failure) && !event.skipped;
    if (titles[0] !== ANCHOR) this.#write({ ...event, ...asAlone, titles });
    if (titles.length === 0) this.#end(true);
  }

  close() {
    this.#write({ end: true });
    closeSync(this.#descriptor);
  }

  // inTime runs what load declares, and reports whether that ended within its limits. Should node run out of work, the
  // tests that still wait are cancelled. In haste, so are those that only wait for their own servers.
  async inTime(load, toLoad, toRun, { isHasty, usual } = {}) {
    const ended = new Promise((resolve) => (this.#end = resolve));
    const cancel = () => {
      this.#timer.ref();
      this.#stop.abort();
    };
    const started = now();
    let loaded = started;
    this.#limit(toLoad + toRun);
    const giveUp = (hasStalled) => {
      if (hasStalled) this.#whyStuck = STALLED;
      cancel();
    };
    const stop = isHasty ? stall.watch(giveUp, usual) : () => process.off("beforeExit", cancel);
    if (!isHasty) process.once("beforeExit", cancel);
    process.stdin.unref();
    describe(SUITE, { signal: this.#stop.signal }, async () => {
      test.skip(ANCHOR);
      await load();
      loaded = now();
      this.#limit(toRun);
    });
    const hasEnded = await ended;
    this.elapsed = now() - loaded + (loaded - started) / 5;
    clearTimeout(this.#timer);
    stop();
    process.stdin.ref();
    return hasEnded;
  }

  #limit(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#end, milliseconds, false).unref();
  }

  #write(event) {
    writeSync(this.#descriptor, `${stringify(event)}\n`);
  }
}

// answer says unclear if only a process of its own can tell how the run would end.
async function answer({ file, report, settings, timeout, shares, hasty, usual }, toLoad, restore) {
  hook.begin(settings);
  modules.begin(settings, shares);
  process.argv[1] = file;
  const run = (present = new Run(report));
  const exit = warm.watchExit();
  const closeOwn = stall.begin();
  const haste = { isHasty: hasty && settings.site, usual };
  const hasEnded = await run.inTime(() => modules.load(file), toLoad, timeout, haste);
  if (!hasEnded) return { code: 1, timedOut: true, ended: true };
  if (settings.site && run.hasFailed) closeOwn();
  const isIdle = await warm.drained(run.hasFailed ? LINGER_MS.red : LINGER_MS.green);
  present = undefined;
  run.close();
  const code = Number(process.exitCode) || Number(run.hasFailed);
  const unclear = !exit(code) || !run.isWhole || (!run.hasFailed && (run.hasStrayError || !isIdle));
  mock.reset();
  const shared = modules.forget();
  const isClean = run.isWhole && (await restore()) && (isIdle || (await warm.drained(LINGER_MS.red)));
  return { code, shared, ended: !isClean || modules.isFull(), unclear, inTests: run.elapsed };
}

// startRoot runs an empty suite, so that the root and its reporter are among what stays. The root would end as soon as
// the process is idle, so it is kept from hearing of that.
async function startRoot() {
  present = new Run("/dev/null");
  await present.inTime(() => {}, 0, NEW_FILE_MS);
  process.removeAllListeners("beforeExit");
}

async function serve() {
  globalThis[Symbol.for("guardprobe.report")] = (line) => present?.add(line);
  const { remember } = await import("./state.mjs");
  await startRoot();
  for (const name of ["uncaughtExceptionMonitor", "unhandledRejection"]) {
    process.on(name, () => present && (present.hasStrayError = true));
  }
  const refusal = modules.keepLoaded(__dirname);
  let restore;
  await warm.serve(async (request) => {
    if (refusal) throw new Error(refusal);
    const toLoad = restore ? KNOWN_FILE_MS : NEW_FILE_MS;
    restore ??= remember(modules.BUILT_IN);
    return answer(request, toLoad, restore);
  });
}

serve();

// A vitest runner that takes requests from vitest-server.mjs. Each run gets a new module graph and no mocks.
import { connect } from "node:net";
import process from "node:process"; // Tests may replace the global one.
import { createInterface } from "node:readline";
import hook from "./hook.cjs";
import stall from "./stall.cjs";
import { remember } from "./state.mjs";
import { followHooks, withHooks } from "./vitest-hooks.mjs";
import warm from "./warm.cjs";

const [main, runners, core, temp, version] = JSON.parse(process.env.GUARDPROBE_VITEST);
const { vi, TestRunner } = await import(main);
const { startTests, getFn = TestRunner.getTestFn } = await import(core);
const Base = TestRunner ?? (await import(runners)).VitestTestRunner;

// Every worker grows, since vitest remembers each mock function.
const MOST_RUNS = 1000;
const LEAST_PATIENCE = 60;
const LATE = Symbol("late");
const UNDOINGS = ["useRealTimers", "restoreAllMocks", "unstubAllGlobals", "unstubAllEnvs", "resetConfig"];
const REPORTS = /^(onTaskUpdate|onQueued|onCollected|snapshotSaved|onUserConsoleLog|onAfterSuiteRun)$/;

const { setInterval, clearInterval } = globalThis; // Tests may fake them.
const socket = warm.inFolder(temp, connect);
const send = (message) => socket.write(`${JSON.stringify(message)}\n`);

const spellOne = (error) =>
  (error.stack?.includes(error.message) ? "" : `${error.name}: ${error.message}\n`) + error.stack;
const spell = (error) => spellOne(error) + (error.cause?.message ? `\nCaused by: ${error.cause.message}` : "");
const unhandled = [];

// atWork keeps node busy until a promise is settled.
function atWork(promise) {
  const timer = setInterval(() => {}, 60_000);
  return Promise.resolve(promise).finally(() => clearInterval(timer));
}

// unlessStalled returns what a test gives, or LATE once nothing is left that could end it.
function unlessStalled(running, patience, usual) {
  let stop;
  const stalled = new Promise((resolve) => (stop = stall.watch(() => resolve(LATE), usual, socket, process.channel)));
  return warm.within(patience, Promise.race([running, stalled]), LATE).finally(stop);
}

// quiet drops the reports that nobody reads, and remembers the answers that cannot change.
function quiet(rpc, fetchesAgain) {
  const answers = new Map();
  const fetch = async (...args) => {
    const answer = await atWork(rpc.fetch(...args));
    hook.noteExternal(answer?.externalize);
    return answer;
  };
  const apply = (ask, self, args) => atWork(Reflect.apply(ask, self, args));
  const asks = (name) => (typeof rpc[name] === "function" ? new Proxy(rpc[name], { apply }) : rpc[name]);
  const method = (name) => (name === "fetch" ? fetch : asks(name));
  const remembered = (name) => (...args) => {
    const key = JSON.stringify([name, args]);
    return answers.get(key) ?? answers.set(key, method(name)(...args)).get(key);
  };
  const fixed = fetchesAgain ? /^resolve|^fetch$/ : /^resolve/;
  const get = (_, name) => {
    if (name === "onUnhandledError") return async (error) => void unhandled.push(spell(error));
    if (REPORTS.test(String(name))) return async () => {};
    return fixed.test(String(name)) ? remembered(name) : method(name);
  };
  return new Proxy(rpc, { get });
}

// records lists the tests below a suite as vitest's JSON reporter does. A suite's own failure goes to its tests.
function records(suite, ancestorTitles) {
  return suite.tasks.flatMap((task) => {
    if (task.tasks) return records(task, [...ancestorTitles, task.name]);
    const status = { pass: "passed", fail: "failed" }[task.result?.state] ?? "skipped";
    const failureMessages = task.result?.errors?.map(spell);
    return { ancestorTitles, title: task.name, status, location: task.location, failureMessages };
  });
}

const timeIn = (task) => task.tasks?.reduce((sum, inner) => sum + timeIn(inner), 0) ?? task.result?.duration ?? 0;

function reportOf(file) {
  const errors = (task) => (task.tasks ? [...(task.result?.errors ?? []), ...task.tasks.flatMap(errors)] : []);
  const status = file.result?.state === "fail" ? "failed" : "passed";
  const message = errors(file).map(spell).join("\n");
  return { testResults: [{ name: file.filepath, status, message, assertionResults: records(file, []) }] };
}

// forgetModules does what vitest does between two files: vi.resetModules alone would keep the mocks.
function forgetModules(state) {
  globalThis.__vitest_mocker__.reset();
  vi.resetModules();
  const modules = state.evaluatedModules ?? state.moduleCache;
  for (const [id, node] of modules.idToModuleMap ?? modules) if (id.startsWith("mock:")) modules.invalidateModule(node);
}

export default class extends Base {
  #serving = false;
  #patience = 0;
  #request;
  #stray = false;

  // runTask gives up on a test that a defect keeps waiting, which saves the worker. Later tests that wait in the
  // same run get less time. One that goes on after all has run beside others, so the worker is spent.
  async runTask(test) {
    const running = getFn(test)();
    if (!this.#patience) return running;
    const { hasty, usual } = this.#request;
    const ending = hasty ? unlessStalled(running, this.#patience, usual) : warm.within(this.#patience, running, LATE);
    if ((await ending) !== LATE) return running;
    this.#patience = Math.min(this.#patience, LEAST_PATIENCE);
    const ended = (error) => (this.#stray ||= !/timed out/.test(error?.message));
    running.then(ended, ended);
    throw new Error("Test timed out in the time that guardprobe gives it.");
  }

  importFile(file, ...more) {
    return withHooks(file, () => super.importFile(file, ...more));
  }

  // The run that vitest starts gets no further than this. The runs that it makes here do.
  async onBeforeCollect(paths) {
    if (this.#serving) return super.onBeforeCollect?.(paths);
    this.#serving = true;
    try {
      await this.#serve(globalThis.__vitest_worker__);
    } finally {
      process.kill(process.pid, "SIGKILL");
    }
  }

  async #serve(state) {
    state.rpc = quiet(state.rpc, !state.evaluatedModules);
    hook.kept.packages = typeof document !== "undefined";
    followHooks();
    const restore = remember();
    let runs = 0;
    send({ pid: process.pid });
    for await (const line of createInterface({ input: socket })) {
      this.#request = JSON.parse(line);
      const { file, pattern, settings, timeout } = this.#request;
      const closeOwn = stall.begin();
      this.#patience = settings.site ? timeout : 0;
      forgetModules(state);
      hook.begin(settings);
      this.config.testNamePattern = pattern ? new RegExp(pattern) : undefined;
      const [result] = await startTests([version.startsWith("2.") ? file : { filepath: file }], this);
      for (const undo of UNDOINGS) vi[undo]();
      if (settings.site && result.result?.state === "fail") closeOwn();
      const spent = !(await restore()) || hook.kept.modules || this.#stray || ++runs >= MOST_RUNS;
      const errors = unhandled.splice(0).join("\n");
      send({ report: reportOf(result), errors, inTests: timeIn(result), spent, keepsPackages: hook.kept.packages });
    }
  }
}

// The global __gp, which switchable code and watched tests call. What it sees goes to a log at once, one line for
// each event, so that it survives any end of the process. Package eventlog reads it.
"use strict";
const { createHash } = require("node:crypto");
const { inspect, types } = require("node:util");
const { runInThisContext } = require("node:vm");
const { openSync, closeSync, writeSync } = require("./disk.cjs");

const { isArray } = Array;
const { stringify } = JSON;
const { pid } = process;
const settled = Promise.resolve();
const RUNAWAY = "guardprobe stopped the code after too many steps";
const MOST_NOTES = 500; // For one point.
const OPERATORS = Object.fromEntries("+ - * / % < <= > >= == != === !== << >> >>>".split(" ")
  .map((operator) => [operator, runInThisContext(`(x, y) => x ${operator} y`)]));
const PRIMITIVES = { number: 1, string: 2, boolean: 4, undefined: 8, symbol: 32, function: 64, bigint: 256 };
const CLASSES = [[types.isProxy, 32], [isArray, 16], [types.isPromise, 128], [types.isRegExp, 512],
  [types.isDate, 1024],
  [types.isMap, 2048], [types.isSet, 4096], [types.isNativeError, 8192], [types.isTypedArray, 16384]];

// typeOf returns a value's bit of mutate.Types. It runs none of the value's own code.
function typeOf(value) {
  if (typeof value !== "object") return PRIMITIVES[typeof value];
  if (value === null) return 8;
  for (let i = 0; i < CLASSES.length; i++) if (CLASSES[i][0](value)) return CLASSES[i][1];
  return 32;
}

// run is the settings of the present run. What follows is its state, and that of its present test.
let run, log, site, record, limit, total, stops, checks, visits, seen, noted, armed, errors, rounds;
let steps, depth, failing, spared, late;

// begin starts a run with these settings, and forgets the one before.
function begin(settings) {
  if (log !== undefined) closeSync(log);
  [run, log, site, record] = [settings, undefined, settings.site || -1, settings.record];
  [limit, total, stops, checks, rounds] = [settings.steps || Infinity, 0, 0, 1, -1];
  [visits, seen, noted, armed] = [[], [], [], []];
  nextRound();
}

function nextRound() {
  [steps, depth, failing, spared, errors] = [0, 0, [], false, []];
  rounds++;
}

function note(kind, more) {
  try {
    log ??= openSync(run.log, "a");
    writeSync(log, `${stringify({ kind, step: total, ...more })}\n`);
  } catch {
    // A child that may not write here runs unobserved.
  }
}

const isWorthNoting = (id) => (noted[id] = (noted[id] ?? 0) + 1) <= MOST_NOTES;

// step stops runaway code. The next test gets a new allowance, unless the code keeps swallowing the error.
function step(n) {
  if (++steps > limit) {
    if (stops++ === 0) note("runaway");
    if (stops <= run.tests) steps = 0;
    throw new Error(RUNAWAY);
  }
  if (!record) return;
  const period = depth > 0 ? -1 : checks;
  if (++total % 4096 === 0 || visits[n] !== period) note(depth > 0 ? "loading" : "visit", { n });
  visits[n] = period;
}

function noteType(n, value) {
  const type = typeOf(value);
  if (!(seen[n] & type)) note("type", { n, types: type });
  seen[n] |= type;
}

function startOf(error) {
  const message = typeof error?.message === "string" ? error.message : typeof error === "string" ? error : "";
  return /^\s*(.{0,120})/.exec(message.replace(/\x1b\[[0-9;]*m/g, ""))[1];
}

// noteFailure logs the start of an error's message, which identifies it in a runner's report.
function noteFailure(id, error, isSpared) {
  if (!errors.includes(error)) errors.push(error);
  if (error?.cause && errors.includes(error.cause)) note("cause", { text: startOf(error.cause) });
  const text = startOf(error);
  const serial = error === undefined ? -id : errors.indexOf(error);
  note("failed", { n: id, text, round: `${pid} ${rounds}`, error: serial, masked: spared, spared: isSpared });
  failing[id] = true;
  spared ||= isSpared;
}

// failed logs an error that passes through a check if it is the check's own, and not one of the code that computes
// what is compared. It throws the error on, unless the test is to be let through.
function failed({ id, role, fatal }, error) {
  const isOwn = armed[id] && !isTransport(error) && !isCrash(error) && !wrapsCrash(error) &&
    (role === "assertion" || (role === "ban" && !isMisuse(error)) || (role === "foreign" && isComplaint(error)));
  if ((!isOwn && !errors.includes(error)) || error?.message === RUNAWAY) throw error;
  const isSpared = fatal && run.lenient;
  noteFailure(id, error, isSpared);
  if (!isSpared) throw error;
}

function passed({ id }, value) {
  if (failing[id]) note("passed", { n: id, round: `${pid} ${rounds}` });
  failing[id] = false;
  return value;
}

// isTransport reports an error of the system, a connection or a body, which a request that checks its answer passes on.
function isTransport(error) {
  const isReworded = error?.name === "Error" && /^E(CONN[A-Z]+|PIPE|TIMEDOUT): /.test(error.message); // By supertest.
  const isUnreadable = error?.rawResponse !== undefined;
  return isReworded || isUnreadable || /^(E[A-Z]+|HPE_\w+)$/.test(error?.code);
}

// isMisuse reports whether a matcher was given a value that it cannot take, such as a function that is no mock.
const isMisuse = (error) => error?.name === "TypeError" || /\bMatcher error\b/.test(error?.message);

const throwerOf = (error) => /^\s+at .*/m.exec(error?.stack)?.[0];

// isOfEngine reports the errors that the language raises by itself.
const isOfEngine = (error) => /^(Type|Reference|Range|Syntax|URI)Error$/.test(error?.name);

// isCrash reports whether the project's own code went wrong within a check, as a function that the check calls may.
function isCrash(error) {
  const caller = /^\s+at .*:\d+:\d+\)?$/m.exec(error?.stack)?.[0]; // A built-in function has no place.
  return isOfEngine(error) && caller !== undefined && !/node_modules|\bnode:/.test(caller);
}

// wrapsCrash reports how fast-check tells of a property that neither gave false nor failed a check.
function wrapsCrash(error) {
  if (!/^Property failed after /.test(error?.message) || errors.includes(error.cause)) return false;
  if (errors.some((logged) => logged?.message && error.message.includes(logged.message))) return false;
  return !`${error.message} ${error.cause}`.includes("Property failed by returning false");
}

// isComplaint reports whether a package raised the error on purpose.
function isComplaint(error) {
  return !isOfEngine(error) && /node_modules/.test(throwerOf(error));
}

// following watches a promise or another thenable, and starts nothing that the test does not.
function following(check, result) {
  const watch = (promise) => promise.then((value) => passed(check, value), (error) => failed(check, error));
  if (types.isPromise(result)) return watch(result);
  const isThenable = Object(result) === result && "then" in result && typeof result.then === "function";
  if (!isThenable) return passed(check, result);
  const then = (ok, bad) => watch(new Promise((resolve, reject) => void result.then(resolve, reject))).then(ok, bad);
  return new Proxy(result, { get: (target, key) => (key === "then" ? then : target[key]) });
}

// sortOf returns a model.Sort.
function sortOf(value) {
  if (typeof value === "number") return Number.isInteger(value) ? "whole" : "fraction";
  const isRecord = typeOf(value) === 32 && !types.isProxy(value) && Object.getPrototypeOf(value)?.isPrototypeOf &&
    Object.getPrototypeOf(Object.getPrototypeOf(value)) === null;
  return { 2: "text", 4: "truth", 8: "nothing", 16: "data", 256: "whole" }[isRecord ? 16 : typeOf(value)] ?? "object";
}

// noteValue runs none of the value's own code, and leaves out stack traces, which differ from copy to copy.
function noteValue(id, value) {
  const options = { depth: 4, customInspect: false, showProxy: true, maxArrayLength: 1000, maxStringLength: 1e6 };
  const text = createHash("sha1").update(inspect(value, options).replace(/\n\s+at .*/g, "")).digest("hex");
  const shown = typeof value === "function" ? "a function" : Object(value) === value ? "" : String(value).slice(0, 200);
  const isEmpty = typeOf(value) === 16 && value.length === 0;
  note("seen", { n: id, text, shown, empty: isEmpty, sort: sortOf(value) });
}

// The methods that watched tests call. See instrument.go.
const forTests = {
  start() {
    nextRound();
    if (!record) return;
    note("start");
    late = false;
    settled.then(() => (late = true));
  },
  check(check, assertion) {
    armed[check.id] = false;
    try {
      const result = assertion();
      return check.follow ? following(check, result) : passed(check, result);
    } catch (error) {
      return failed(check, error);
    }
  },
  // checkLater is for a check that awaits something. Its value comes in an array, so that it is not awaited too.
  checkLater(check, assertion) {
    armed[check.id] = false;
    return following(check, assertion()).then((box) => (box && check.follow ? [following(check, box[0])] : box));
  },
  first: (box) => box?.[0],
  // arm is given the last value that a check needs. Any error from here on is the check's.
  arm(id, value) {
    armed[id] = true;
    if (record && isWorthNoting(id)) {
      total++;
      if (noted[id] === 1) checks++;
      note("check", { n: id, late });
    }
    return value;
  },
  raise(id, error) {
    if (error?.message !== RUNAWAY && isWorthNoting(id)) noteFailure(id, error, false);
    return error;
  },
  see(id, value) {
    try {
      if (isWorthNoting(id)) noteValue(id, value);
    } catch {
      // A value that cannot be shown is not seen.
    }
    return value;
  },
  // seeLater is for a promise whose rejection the check handles.
  seeLater(id, promise) {
    if (types.isPromise(promise)) promise.then((value) => forTests.see(id, value), () => {});
    return promise;
  },
  imported: (text, value) => void (record && value === "" && note("emptied", { text })),
};

// create returns the __gp of one realm, with the methods that package mutate describes. The switch's function is
// compiled in that realm, so that its objects belong there.
function create(evaluate) {
  let compiled, compiledFor;
  const active = () => {
    if (compiledFor !== run) [compiled, compiledFor] = [evaluate(`"use strict"; ${run.function}`), run];
    return compiled;
  };
  return {
    ...forTests,
    load(path) {
      depth++;
      if (record) note("loaded", { text: path });
    },
    bare(path) {
      if (record) note("bare", { text: path });
    },
    loaded() {
      depth = Math.max(0, depth - 1);
    },
    at(n) {
      step(n);
      return n === site && run.skip;
    },
    v(n, value) {
      if (record) noteType(n, value);
      return n === site ? active()(value) : value;
    },
    p(n, value) {
      step(n);
      this.v(n, value);
    },
    b(n, x, operator, y) {
      step(n);
      const value = (n === site ? active() : OPERATORS[operator])(x, y);
      if (record) noteType(n, value);
      return value;
    },
    id: (value) => value,
  };
}

module.exports = { begin, create, note, settings: () => run, hasTests: () => rounds > 0 };

// Runs mocha again and again in one process. See mocha-server.cjs.
"use strict";
const { existsSync } = require("node:fs");
const { resolve } = require("node:path");
const hook = require("./hook.cjs");
const leftovers = require("./leftovers.cjs");
const modules = require("./modules.cjs");
const stall = require("./stall.cjs");
const waiting = require("./mocha-waiting.cjs");
const warm = require("./warm.cjs");

const { Mocha, LINGER_MS, narrow, pkg, spell } = require(process.env.GUARDPROBE_MOCHA_SCRIPT);

const FIRST_RUN_MS = 60_000; // A file's first run may have to compile it.

// What mocha's command has worked out: its instance, its interface, and the project's own files among --require.
// A package among those outlives a run, and may own a socket that was opened in it.
const command = { mocha: undefined, ui: undefined, requires: [], hasPackages: false };
const seen = new Set();

// holdBackRequires leaves the project's set-up files to each run. Packages, which are mostly compilers, load once.
function holdBackRequires() {
  const file = [".js", ".cjs"].map((extension) => `${pkg}/lib/cli/run-helpers${extension}`).find(existsSync);
  if (!file) return;
  const helpers = require(file);
  const isOwn = (name) => (existsSync(name) || existsSync(`${name}.js`)) && !resolve(name).includes("/node_modules/");
  const { handleRequires } = helpers;
  const ours = process.env.GUARDPROBE_MOCHA_SCRIPT;
  helpers.handleRequires = (names = [], ...more) => {
    modules.hideDependencies(pkg);
    command.requires = names.filter(isOwn).map((name) => require.resolve(resolve(name)));
    command.hasPackages = names.some((name) => !isOwn(name) && name !== ours);
    return handleRequires(names.filter((name) => !isOwn(name)), ...more);
  };
}

// instance returns a mocha with the command's settings, and with the hooks of set-up files that are loaded anew.
async function instance() {
  const mocha = Object.assign(Object.create(Mocha.prototype), command.mocha);
  const options = { ...mocha.options };
  Object.assign(mocha, { options, suite: mocha.suite.clone() });
  Object.assign(mocha.suite, { ctx: new Mocha.Context(), root: true });
  const plugins = [];
  for (const file of command.requires) plugins.push(await modules.load(file));
  mocha.ui(command.ui);
  if (options.rootHooks) mocha.rootHooks(options.rootHooks);
  for (const { mochaHooks, mochaGlobalSetup, mochaGlobalTeardown } of plugins.map((exports) => exports ?? {})) {
    if (mochaHooks) mocha.rootHooks?.(typeof mochaHooks === "function" ? await mochaHooks() : mochaHooks);
    options.globalSetup &&= options.globalSetup.concat(mochaGlobalSetup ?? []);
    options.globalTeardown &&= options.globalTeardown.concat(mochaGlobalTeardown ?? []);
  }
  return mocha;
}

// run returns the exit code that the command would have, and what it would print if the files did not load.
async function run(request, opened) {
  const { orders, settings, timeout } = request;
  try {
    const mocha = await instance();
    const begun = (runner) => settings.site && waiting.limit(runner, timeout, request);
    opened(narrow(mocha, orders, begun));
    for (const file of mocha.files.splice(0)) {
      mocha.suite.emit("pre-require", globalThis, file, mocha);
      mocha.suite.emit("require", await modules.load(file), file, mocha);
      mocha.suite.emit("post-require", globalThis, file, mocha);
    }
    return { code: Math.min(await new Promise((done) => mocha.run(done)), 255) };
  } catch (error) {
    return { code: 1, errors: spell(error) };
  }
}

async function answer(request, restore) {
  const { orders, settings, timeout, shares } = request;
  const limit = timeout + (seen.has(orders.file) ? 1000 : FIRST_RUN_MS) + waiting.LEAST_PATIENCE * settings.tests;
  let report;
  seen.add(orders.file);
  hook.begin(settings);
  modules.begin(settings, shares);
  const exit = warm.watchExit();
  const isCutOff = command.mocha.options.exit || process.argv.includes("--exit");
  const clear = leftovers.watch(isCutOff && !command.hasPackages);
  const closeOwn = stall.begin();
  const result = await waiting.within(limit, run(request, (opened) => (report = opened)));
  if (!result) return { code: 1, timedOut: true, ended: true };
  if (settings.site && result.code !== 0) closeOwn();
  if (!isCutOff) await warm.drained(LINGER_MS);
  report?.close();
  const unclear = !exit(result.code);
  await clear();
  const shared = modules.forget();
  const restored = await restore();
  return { ...result, shared, unclear, ended: !restored || modules.isFull() };
}

async function serve(mocha) {
  command.mocha = mocha;
  for (const name of ["GUARDPROBE_MOCHA", "GUARDPROBE_MOCHA_SCRIPT"]) delete process.env[name];
  const { remember } = await import("./state.mjs");
  const refusal = modules.keepLoaded(pkg);
  let restore;
  await warm.serve(async (request) => {
    if (refusal) throw new Error(refusal);
    restore ??= remember(modules.BUILT_IN);
    return answer(request, restore);
  });
}

// takeOver stops the command where it would load its files. Old versions do that as part of the run.
function takeOver() {
  const { ui, run: start, loadFilesAsync } = Mocha.prototype;
  const stop = function () {
    Object.assign(Mocha.prototype, { ui, run: start, loadFilesAsync });
    return serve(this);
  };
  Object.assign(Mocha.prototype, { run: stop, loadFilesAsync: stop });
  Mocha.prototype.ui = function (name) {
    command.ui = name;
    return ui.call(this, name);
  };
  modules.hideDependencies(pkg);
  holdBackRequires();
}

module.exports = { takeOver };

// Loaded before anything else in each process of a watched run. It hands switchable text to whatever loads code, and
// the file's own bytes to everything else. Nothing on the disk changes, and a test that reads source sees the original.
"use strict";
const childProcess = require("node:child_process");
const fs = require("node:fs");
const nodeModule = require("node:module");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const vm = require("node:vm");
const ledger = require("./ledger.cjs");
const runtime = require("./runtime.cjs");

const { readFileSync } = fs;
const LOADER_PACKAGES =
  "jest-run(time|ner)|@jest/transform|ts-jest|tsx|ts-node|pirates|@swc-node/\\w+|esbuild-register|jiti";
const LOADERS = new RegExp(`node:internal/modules/|\\bloadAndTransform\\b|/node_modules/(${LOADER_PACKAGES})/`);
const GO_BETWEENS = new RegExp([/(hook|ledger)\.cjs/, /\/node_modules\/(graceful-fs|typescript|lodash\.memoize)\//,
  /\(<anonymous>\)|\(node:(fs|internal\/util)/].map((part) => part.source).join("|"));
const TOOLS = /\/node_modules\/(@?jest[\w-]*|ts-jest|@?vitest|vite[\w-]*|@babel|source-map-support|resolve)\//;
const LISTINGS = ["readdir", "readdirSync", "opendir", "opendirSync"];
const RUNNABLE = /(?<!\.d)\.[cm]?[jt]sx?$/;
const PROLOGUE = /^(?:\s|#!.*|\/\/.*|\/\*[^]*?\*\/|["']use \w+["'];?)*/; // What has to stay at a file's start.
// The runner's own packages, and where vitest keeps what it has transformed: in its cache, or beside this file.
const RUNNERS = /[\\/]node_modules[\\/](@?vitest|vite|vite-node|chai|\.vitest-cache|guardprobe)[\\/]/;

// What a warm worker cannot load afresh: packages, and the project's files that node itself took as ES modules.
const kept = { packages: false, modules: false };

// noteExternal takes in a module that vitest leaves to node, which may read it past the functions that are watched here.
function noteExternal(id) {
  kept.packages ||= Boolean(id) && id !== "vitest" && !nodeModule.isBuiltin(id) && !RUNNERS.test(id);
}

// below returns a file's path from a folder, or "" for a dependency or a file elsewhere.
function below(root, file) {
  const isURL = /^file:/.test(file?.href ?? (typeof file === "string" ? file : ""));
  const full = isURL ? fileURLToPath(`${file}`) : typeof file === "string" ? path.resolve(file) : "";
  if (full.includes("/node_modules/")) kept.packages ||= !RUNNERS.test(full);
  const isInside = full.startsWith(`${root}/`) && !full.includes("/node_modules/", root.length);
  return isInside ? full.slice(root.length + 1) : full === root ? "." : "";
}

const inProject = (file) => below(runtime.settings().root, file);

function noteFile(kind, file) {
  if (file && runtime.settings().record) runtime.note(kind, { text: file });
}

// switched returns the watched version of a file's text, if it has one and the file is as it was when that was made.
// ts-jest reads files for their types alone, so one without a version tells of itself only if it runs.
function switched(file, text, isForCompiler) {
  const { texts, plain } = runtime.settings();
  try {
    const made = JSON.parse(readFileSync(`${texts}/${file}.json`, "utf8"));
    if (made.original === text.replace(/^\uFEFF/, "") && (made.test || !plain)) return made.switched;
  } catch {
    // The file has no other version.
  }
  if (isForCompiler && RUNNABLE.test(file)) {
    return text.replace(PROLOGUE, (start) => `${start};__gp.bare(${JSON.stringify(file)});`);
  }
  noteFile("bare", file);
  return text;
}

// callers returns the frames of the stack, from the one that asks for a file.
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames.map(String), stackTraceLimit: 14 });
  const frames = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return [frames].flat().filter((frame) => !GO_BETWEENS.test(frame));
}

// isForTests reports whether a file is asked for for the tests' sake, and not for the runner's.
function isForTests() {
  const frames = process.versions.bun ? [runtime.settings().root] : callers();
  const isOwn = (frame) => frame.includes(runtime.settings().root) && !frame.includes("/node_modules/");
  return !TOOLS.test(frames[0]) && (runtime.hasTests() || frames.some(isOwn));
}

// opened notes a file that the tests read, or a folder that they list.
function opened(file) {
  if (file && runtime.settings().record && isForTests()) noteFile("opened", file);
}

// reading returns the function that turns what was read into what this caller gets.
function reading(name) {
  const file = inProject(name);
  const original = file ? "" : below(runtime.settings().checkout, name);
  const frame = (file || original) && !process.versions.bun ? callers()[0] : "";
  if (!LOADERS.test(frame)) return opened(file);
  if (original) return noteFile("bare", original); // Some link or setting leads out of the copy.
  kept.modules ||= /modules\/esm\//.test(frame);
  const isForCompiler = frame.includes("/node_modules/ts-jest/");
  return (data) => {
    if (typeof data === "string") return switched(file, data, isForCompiler);
    const text = switched(file, data.toString(), isForCompiler);
    return text.includes("__gp.") ? Buffer.from(text) : data;
  };
}

function around(owner, name, call) {
  if (typeof owner[name] === "function") owner[name] = new Proxy(owner[name], { apply: call });
}

function watchFiles() {
  around(fs, "readFileSync", (read, self, args) => {
    const change = reading(args[0]);
    const data = Reflect.apply(read, self, args);
    return change ? change(data) : data;
  });
  around(fs.promises, "readFile", (read, self, args) => {
    const change = reading(args[0]);
    return change ? Reflect.apply(read, self, args).then(change) : Reflect.apply(read, self, args);
  });
  const opening = (open, self, args) => {
    opened(inProject(args[0]));
    return Reflect.apply(open, self, args);
  };
  for (const name of ["readFile", "createReadStream", ...LISTINGS]) around(fs, name, opening);
  for (const name of ["open", ...LISTINGS]) around(fs.promises, name, opening);
  if (process.versions.bun) around(globalThis.Bun, "file", opening);
}

// watchChildren notes the programs that tests start, and the project's files on their command lines.
function watchChildren() {
  const starting = (start, self, args) => {
    if (runtime.settings().record && runtime.hasTests()) {
      runtime.note("spawned");
      const words = args.flatMap((arg) => arg?.cmd ?? arg?.args ?? arg).filter((arg) => typeof arg === "string");
      for (const word of words.join(" ").split(/[\s"']+/)) noteFile("spawned", inProject(word));
    }
    return Reflect.apply(start, self, args);
  };
  for (const name of ["spawn", "spawnSync"]) around(globalThis.Bun ?? {}, name, starting);
  aroundStarts(starting);
}

function aroundStarts(call) {
  for (const name of ["spawnSync", "execSync", "execFileSync"]) around(childProcess, name, call);
  around(childProcess.ChildProcess.prototype, "spawn", call);
}

// trimJest keeps ts-jest from checking types, since its compiler knows nothing of __gp. It also keeps jest from reading
// every file for its imports, which only the choice of related tests needs.
function trimJest() {
  around(nodeModule, "_load", (load, self, args) => {
    const loaded = Reflect.apply(load, self, args);
    const settings = args[0].endsWith("/config-set") && loaded.ConfigSet;
    if (settings) settings.prototype.shouldReportDiagnostics = () => false;
    if (args[0] === "jest-haste-map" && loaded.default) {
      around(loaded.default, "create", (create, map, [options]) =>
        create.call(map, { ...options, computeDependencies: false }));
    }
    return loaded;
  });
}

// Bun reads code itself, so there a plugin stands in.
function watchBunLoader() {
  const { texts, root } = runtime.settings();
  const escape = (text) => text.replace(/[^\w/]/g, "\\$&");
  const files = JSON.parse(readFileSync(`${texts}.json`, "utf8"));
  const filter = new RegExp(`^${escape(root)}/(${files.map(escape).join("|")})$`);
  globalThis.Bun.plugin({
    name: "guardprobe",
    setup: (build) => build.onLoad({ filter }, (args) => {
      const [file, text] = [inProject(args.path), readFileSync(args.path, "utf8")];
      if (/^(text|file)$/.test(args.loader)) {
        noteFile("opened", file);
        return { exports: { default: args.loader === "text" ? text : args.path }, loader: "object" };
      }
      const loader = /\.[cm]?ts$/.test(file) ? "ts" : file.endsWith(".tsx") ? "tsx" : "jsx";
      return { contents: switched(file, text), loader };
    }),
  });
}

function define(global, evaluate) {
  Object.defineProperty(global, "__gp", { value: runtime.create(evaluate), configurable: true });
}

// begin starts another run in this process, and in the children that it starts from now on.
function begin(settings) {
  process.env.GUARDPROBE_WATCH = JSON.stringify(settings);
  runtime.begin(settings);
}

if (process.env.GUARDPROBE_WATCH && !globalThis.__gp) {
  runtime.begin(JSON.parse(process.env.GUARDPROBE_WATCH));
  define(globalThis, (code) => vm.runInThisContext(code));
  around(vm, "createContext", (create, self, args) => {
    const context = Reflect.apply(create, self, args);
    define(context, (code) => vm.runInContext(code, context));
    return context;
  });
  ledger.open({ around, aroundStarts, callers, isForTests, runtime });
  watchFiles();
  watchChildren();
  if (process.versions.bun) {
    watchBunLoader();
  } else {
    trimJest();
    nodeModule.syncBuiltinESMExports();
  }
}

module.exports = { begin, kept, noteExternal };

// Gives each run of a warm process new modules, packages included unless it may share those. What was loaded before
// the first run stays.
"use strict";
const { existsSync, readFileSync } = require("node:fs");
const Module = require("node:module");
const { basename, dirname, join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { isModuleNamespaceObject } = require("node:util").types;
const { compileFunction, constants } = require("node:vm");
const { MessageChannel } = require("node:worker_threads");

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
const COMPILED = "guardprobe.compiled";
const MOST_MEMORY = 400 << 20; // node never frees an ES module.
const BUILT_IN = ["http", "https", "net", "dns", "crypto", "timers", "timers/promises", "assert", "module"];
const { memoryUsage } = process;
const importModuleDynamically = constants?.USE_MAIN_CONTEXT_DEFAULT_LOADER;

const kept = new Set();
const formats = new Map();
let runner, port;

const isPackage = (file) => file.includes("/node_modules/");

// keepCompiled saves reading and compiling a package again. node still makes its module and its require, and hands
// those to a stub.
function keepCompiled() {
  const functions = new Map();
  const { _compile } = Module.prototype;
  const stub = `return module[Symbol.for("${COMPILED}")].apply(this, arguments);`;
  const compile = (text, filename) => {
    try {
      return compileFunction(text, PARAMETERS, { filename, importModuleDynamically });
    } catch {
      return undefined; // It is an ES module, or node will report the error.
    }
  };
  Module.prototype._compile = function (text, file, format, ...more) {
    if (!isPackage(file) || (format && format !== "commonjs")) return _compile.call(this, text, file, format, ...more);
    if (functions.get(file)?.text !== text) functions.set(file, { text, compiled: compile(text, file) });
    const { compiled } = functions.get(file);
    Object.defineProperty(this, Symbol.for(COMPILED), { value: compiled, configurable: true });
    return _compile.call(this, compiled ? stub : text, file, format, ...more);
  };
  const read = Module._extensions[".js"];
  Module._extensions[".js"] = function (module, file) {
    const known = functions.get(file);
    return known?.compiled ? module._compile(known.text, file) : read.call(this, module, file);
  };
}

// keepTranspiled saves ts-node from compiling and checking a file of the project again.
function keepTranspiled() {
  const service = process[Symbol.for("ts-node.register.instance")];
  if (!service) return;
  const { compile } = service;
  const results = new Map();
  service.compile = (text, file, ...more) => {
    if (results.get(file)?.text !== text) results.set(file, { text, code: compile.call(service, text, file, ...more) });
    return results.get(file).code;
  };
}

// keepResolved saves looking for a package's files again.
function keepResolved() {
  const files = new Map();
  const { _resolveFilename } = Module;
  Module._resolveFilename = function (request, parent, isMain, options) {
    const key = `${parent?.filename} ${request}`;
    if (!options && files.has(key)) return files.get(key);
    const file = _resolveFilename.call(this, request, parent, isMain, options);
    if (!options && isPackage(file)) files.set(key, file);
    return file;
  };
}

// avoidShortCut mends the require of a file that an import has announced and not yet run. If node has seen the request
// before, it takes that for a cycle and gives nothing. So such a file is asked for by a path that is new each time.
function avoidShortCut() {
  const { _load } = Module;
  let detours = 0;
  Module._load = function (request, parent, ...more) {
    let file;
    try {
      file = parent && Module._resolveFilename(request, parent, false);
    } catch {
      // node's own attempt will say why.
    }
    const isWaiting = file && Module._cache[file]?.loaded === false;
    return _load.call(this, isWaiting ? `/${detours++}/..${file}` : request, parent, ...more);
  };
}

// hideDependencies keeps the tests from sharing a package with the runner, which holds on to those that it has.
function hideDependencies(pkg) {
  for (const file of Object.keys(Module._cache)) {
    const isGuardprobes = file.startsWith(__dirname) || file === process.env.GUARDPROBE_MOCHA_SCRIPT;
    if (isPackage(file) && !isGuardprobes && !file.startsWith(`${pkg}/`)) delete Module._cache[file];
  }
}

// keepLoaded marks what is loaded now as the runner's. It returns why runs could not start afresh, or "".
function keepLoaded(pkg) {
  const isSetting = (file) => /^\.mocharc\.|\.json$|\.config\./.test(basename(file));
  const own = Object.keys(Module._cache).find((file) => !isPackage(file) && !isSetting(file));
  if (own) return `${own} is loaded before the tests`;
  if (!Module.register) return "this version of node cannot load an ES module twice";
  for (const module of Object.values(Module._cache)) kept.add(module);
  const { port1, port2 } = new MessageChannel();
  const options = { data: { port: port2, runner: pathToFileURL(pkg).href }, transferList: [port2] };
  Module.register(pathToFileURL(join(__dirname, "modules-hooks.mjs")), options);
  port1.unref();
  [runner, port] = [pkg, port1];
  if (importModuleDynamically) keepCompiled();
  keepTranspiled();
  keepResolved();
  avoidShortCut();
  return "";
}

const stays = ({ filename, exports }) => filename?.endsWith(".node") || isModuleNamespaceObject(exports);

// begin starts a run with these settings, and says whether it shares the packages of the run before.
function begin(settings, shares) {
  port.postMessage({ settings, shares });
  for (const [file, module] of shares ? [] : Object.entries(Module._cache)) {
    if (!kept.has(module) && !stays(module)) delete Module._cache[file];
  }
}

const isFull = () => memoryUsage.rss() > MOST_MEMORY;

function isInModulePackage(folder) {
  if (!formats.has(folder)) {
    const manifest = join(folder, "package.json");
    const above = () => folder !== dirname(folder) && isInModulePackage(dirname(folder));
    formats.set(folder, existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")).type === "module" : above());
  }
  return formats.get(folder);
}

// load returns what a file exports. It never requires an ES module, since node would keep that for good.
async function load(file) {
  const isModule = /\.m[jt]s$/.test(file) || (!/\.c[jt]s$/.test(file) && isInModulePackage(dirname(file)));
  if (!isModule) return require(file);
  const exports = await import(pathToFileURL(file));
  return exports.default ?? exports;
}

// forget drops the project's modules, and reports whether the run used a package that can't be loaded anew. It throws
// if a file of the project has to stay.
function forget() {
  const isShared = (inner) => (kept.has(inner) || stays(inner)) && !inner.filename?.startsWith(`${runner}/`);
  let shared = false;
  for (const [file, module] of Object.entries(Module._cache)) {
    if (kept.has(module)) continue;
    if (stays(module) && !isPackage(file)) throw new Error(`${file} cannot be loaded twice`);
    shared ||= Boolean(module.children?.some(isShared));
    if (!isPackage(file)) delete Module._cache[file];
  }
  for (const module of kept) module.children = module.children.filter((inner) => kept.has(inner));
  return shared;
}

module.exports = { BUILT_IN, begin, forget, hideDependencies, isFull, keepLoaded, load };

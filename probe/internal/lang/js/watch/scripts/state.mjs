// Puts a process back as it was before a run: globals, the built-in objects, the environment, timers, listeners and
// the project's CommonJS modules.
import { createRequire, syncBuiltinESMExports } from "node:module";

const require = createRequire(import.meta.url);
const { ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty } = Reflect;
const { setImmediate, clearTimeout } = globalThis;
const { is } = Object;

const TURNS_TO_CLOSE = 3; // A handle still counts for a while after it was told to close.
const MODULES = ["fs", "fs/promises", "path", "os", "child_process", "util", "events"];
const GLOBALS = ["Object", "Function", "Array", "String", "Number", "Boolean", "Symbol", "RegExp", "Date",
  "Error", "Promise", "Map", "Set",
  "Math", "JSON", "Reflect", "Intl", "URL", "console", "process"];

// trackTimers returns the timers that are set from now on. vitest has taken the functions for its own use already.
function trackTimers() {
  const timers = new Set();
  const apply = (set, self, args) => {
    const timer = Reflect.apply(set, self, args);
    timers.add(timer);
    return timer;
  };
  for (const name of ["setTimeout", "setInterval"]) globalThis[name] = new Proxy(globalThis[name], { apply });
  return timers;
}

// trackChannels returns the broadcast channels that packages open from now on, as mock servers do to find their like in
// other tabs. A package may go on to use such a one, so it is made deaf and left open.
function trackChannels() {
  const channels = new Set();
  const construct = (Channel, args, target) => {
    const { prepareStackTrace, stackTraceLimit } = Error;
    const holder = {};
    Object.assign(Error, { prepareStackTrace: (_, frames) => frames.join(), stackTraceLimit: 1 });
    Error.captureStackTrace(holder, construct);
    const isPackages = holder.stack.includes("/node_modules/");
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
    const channel = Reflect.construct(Channel, args, target);
    if (!isPackages) return channel;
    channels.add(channel);
    channel.addEventListener("message", (event) => channels.has(channel) || event.stopImmediatePropagation());
    return channel;
  };
  globalThis.BroadcastChannel &&= new Proxy(globalThis.BroadcastChannel, { construct });
  return channels;
}

// properties returns a function that gives an object its present properties back, and reports what it found:
// "same", "restored" or "stuck".
function properties(object) {
  const before = new Map(ownKeys(object).map((key) => [key, getOwnPropertyDescriptor(object, key)]));
  return () => {
    const done = [];
    for (const key of ownKeys(object)) if (!before.has(key) && !isNodes(key)) done.push(deleteProperty(object, key));
    for (const [key, old] of before) {
      const now = getOwnPropertyDescriptor(object, key);
      const differs = !now || !is(now.value, old.value) || now.get !== old.get;
      if (differs && !isNodes(key)) done.push(defineProperty(object, key, old));
    }
    return done.includes(false) ? "stuck" : done.length > 0 ? "restored" : "same";
  };
}

// graceful-fs leaves an empty queue that cannot be deleted.
const isNodes = (key) => key === "_eventsCount" ||
  (typeof key === "symbol" && /^(undici|k[A-Z]|graceful-fs\.queue)/.test(key.description));

function listeners() {
  const before = new Set(process.eventNames().flatMap((name) => process.rawListeners(name)));
  return () => {
    for (const name of process.eventNames()) {
      for (const listener of process.rawListeners(name)) if (!before.has(listener)) process.off(name, listener);
    }
  };
}

function page() {
  const root = globalThis.document?.documentElement;
  const html = root?.innerHTML;
  return () => {
    if (!root) return;
    for (const element of [root, document.body]) {
      for (const name of element?.getAttributeNames() ?? []) element.removeAttribute(name);
    }
    if (root.innerHTML !== html) for (const part of [document.head, document.body]) part?.replaceChildren();
    for (const name of ["localStorage", "sessionStorage"]) globalThis[name]?.clear?.();
  };
}

// innerParts returns the prototypes of the classes that some modules export, and the table of require's loaders.
function innerParts(modules) {
  const values = modules.flatMap((module) => ownKeys(module).map((key) => getOwnPropertyDescriptor(module, key).value));
  const classes = [...modules, ...values].filter((value) => typeof value === "function" && /^[A-Z]/.test(value.name));
  return [...new Set(classes.map((value) => value.prototype).filter(Boolean)), require.extensions];
}

// remember returns a function that restores the present state, and reports whether that was possible.
// Where packages are loaded anew, it can be given more of node's modules, whose classes are then put back too.
export function remember(more = []) {
  const [timers, channels] = [trackTimers(), trackChannels()];
  const builtIn = GLOBALS.flatMap((name) => [globalThis[name], globalThis[name].prototype]).filter(Boolean);
  const objects = [globalThis, ...builtIn].map(properties);
  const exported = [...MODULES, ...more].map((name) => require(`node:${name}`));
  const modules = [...exported, ...(more.length > 0 ? innerParts(exported) : [])].map(properties);
  const others = [listeners(), page()];
  const [env, folder, loaded] = [{ ...process.env }, process.cwd(), new Set(Object.keys(require.cache))];
  const handles = () =>
    process.getActiveResourcesInfo().filter((kind) => !/^(Timeout|Immediate|PipeWrap|CloseReq)$/.test(kind)).length;
  const open = handles();
  return async () => {
    const turn = () => new Promise((resolve) => setImmediate(resolve));
    await turn();
    for (let turns = 0; turns < TURNS_TO_CLOSE && handles() > open; turns++) await turn();
    for (const timer of timers) clearTimeout(timer);
    timers.clear();
    for (const channel of channels) channel.unref?.();
    channels.clear();
    const found = objects.map((restore) => restore());
    const inModules = modules.map((restore) => restore());
    if (inModules.includes("restored")) syncBuiltinESMExports();
    for (const restore of others) restore();
    for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
    for (const name in env) if (process.env[name] !== env[name]) process.env[name] = env[name];
    for (const file in require.cache) {
      if (!loaded.has(file) && !file.includes("/node_modules/")) delete require.cache[file];
    }
    return ![...found, ...inModules].includes("stuck") && process.cwd() === folder && handles() <= open;
  };
}

// A package may add hooks as it loads, as Testing Library does to clean up after each test. A warm worker loads it only
// once, so later runs get the same hooks from here.
const HOOKS = ["beforeAll", "beforeEach", "afterEach", "afterAll"];
const NODES_LOADER = /\b(Module\._compile|ModuleJob(Sync)?\.run(Sync)?)\b/;
const RUNNER = /\/node_modules\/(@?vitest|vite|vite-node)\//;

const added = new Map(); // The calls, by the set-up file or test file whose import led to them.
let importing;

// isFromLoadingPackage reports whether a hook's caller is the top level of a package that node itself has loaded.
function isFromLoadingPackage(hook) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames.map(String), stackTraceLimit: 10 });
  Error.captureStackTrace(holder, hook);
  const frames = holder.stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const end = frames.findIndex((frame) => !frame.includes("/node_modules/") || RUNNER.test(frame));
  return end > 0 && NODES_LOADER.test(frames[end]);
}

// followHooks notes the calls of the global hooks from now on.
export function followHooks() {
  for (const name of HOOKS.filter((name) => typeof globalThis[name] === "function")) {
    const apply = (add, self, args) => {
      if (importing && isFromLoadingPackage(apply)) added.get(importing).push(() => add(...args));
      return Reflect.apply(add, self, args);
    };
    globalThis[name] = new Proxy(globalThis[name], { apply });
  }
}

// withHooks adds the hooks that earlier imports of a file have led to, and then imports it.
export async function withHooks(file, load) {
  if (!added.has(file)) added.set(file, []);
  for (const add of added.get(file)) add();
  importing = file;
  try {
    return await load();
  } finally {
    importing = undefined;
  }
}

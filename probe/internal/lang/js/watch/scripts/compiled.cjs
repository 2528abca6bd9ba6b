// Saves jest 29 from compiling a package's files in each run. A script holds nothing of the global objects that it has
// run in, and its imports go to the run that last asked for it.
"use strict";
const vm = require("node:vm");

const kept = new Map();

function construct(Script, args, target) {
  const [text, options] = args;
  const { filename, importModuleDynamically: imports } = options ?? {};
  if (!filename?.includes("/node_modules/") || typeof imports !== "function") {
    return Reflect.construct(Script, args, target);
  }
  if (kept.get(filename)?.text !== text) {
    const importModuleDynamically = (...request) => kept.get(filename).imports(...request);
    kept.set(filename, { text, script: new Script(text, { ...options, importModuleDynamically }) });
  }
  kept.get(filename).imports = imports;
  return kept.get(filename).script;
}

vm.Script = new Proxy(vm.Script, { construct });

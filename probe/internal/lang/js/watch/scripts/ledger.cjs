// Tells what a process asks the system for, so that a result can be kept. See lang.LedgerVariable.
"use strict";
const fs = require("node:fs");
const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const { openSync, writeSync, closeSync } = require("./disk.cjs");

const { stringify } = JSON;
const READS = ["readFile", "open", "createReadStream", "openAsBlob", "copyFile", "cp"];
const SEARCHES = { content: ["readdir", "opendir"], metadata: ["stat", "lstat", "exists", "access"] };
const RUNNERS = /\/node_modules\/(@?jest[\w-]*|@?vitest|vite[\w-]*|tinypool|esbuild|mocha)\//;

const file = process.env.GUARDPROBE_LEDGER;
const told = new Set();

function tell(kind, name) {
  const line = `${stringify({ kind, name })}\n`;
  if (told.has(line)) return;
  told.add(line);
  try {
    const descriptor = openSync(file, "a");
    writeSync(descriptor, line);
    closeSync(descriptor);
  } catch {
    // Only a child that is confined in some other way may not write here, and its test is not kept.
  }
}

// pathOf returns "" for what is no path, and for a file of a package, since those count as a whole.
function pathOf(name) {
  try {
    const isURL = /^file:/.test(name?.href ?? "");
    const path = isURL ? fileURLToPath(name.href) : typeof name === "string" || Buffer.isBuffer(name) ? `${name}` : "";
    const full = path && !path.includes("\0") ? resolve(path) : "";
    return /\/node_modules(\/|$)/.test(full) ? "" : full;
  } catch {
    return ""; // The call itself will fail.
  }
}

// open starts the ledger, if one is wanted. Where the runner only searches the copy, the names of its files cover that.
function open({ around, aroundStarts, callers, isForTests, runtime }) {
  if (!file) return;
  const watch = (names, kind, counts) => {
    const noting = (call, self, args) => {
      const path = pathOf(args[0]);
      if (path && counts(path)) tell(kind, path);
      return Reflect.apply(call, self, args);
    };
    for (const name of names) {
      for (const form of [name, `${name}Sync`]) around(fs, form, noting);
      around(fs.promises, name, noting);
    }
  };
  const isOutside = (path) => !`${path}/`.startsWith(`${runtime.settings().root}/`);
  watch(READS, "content", () => true);
  for (const [kind, names] of Object.entries(SEARCHES)) watch(names, kind, (path) => isOutside(path) || isForTests());
  const starting = (start, self, args) => {
    const starter = () => callers().find((frame) => !frame.includes("node:"));
    if (!runtime.hasTests() && !RUNNERS.test(starter())) tell("unseen", "a program is started before the tests");
    return Reflect.apply(start, self, args);
  };
  aroundStarts(starting);
  tell("opened", "");
}

module.exports = { open };

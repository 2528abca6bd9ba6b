// How a warm runner talks to guardprobe: one request for each line of standard input, and one marked line in reply.
"use strict";
const { subscribe } = require("node:diagnostics_channel");
const process = require("node:process"); // Tests may replace the global one.
const readline = require("node:readline");

const write = process.stdout.write.bind(process.stdout);
const { setImmediate, setTimeout, clearTimeout } = globalThis; // Tests may fake them.
const MARK = "\nguardprobe-reply ";

// serve says that it is ready, and answers requests, one at a time, until the input ends.
async function serve(answer) {
  write(`${MARK}{}\n`);
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const reply = await answer(JSON.parse(line)).catch((error) => ({ refused: `${error?.stack ?? error}` }));
    write(`${MARK}${JSON.stringify(reply)}\n`);
  }
  process.exit(0);
}

// within returns what a promise gives, or the fallback if that takes too long. Its timer counts as no work.
function within(milliseconds, promise, fallback) {
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds, fallback).unref()));
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

// drained waits until the process would end, and reports whether that was in time.
function drained(milliseconds) {
  return new Promise((resolve) => {
    const end = (isIdle) => {
      clearTimeout(timer);
      process.off("beforeExit", idle);
      process.stdin.ref();
      resolve(isIdle);
    };
    const idle = () => end(true);
    const timer = setTimeout(end, milliseconds, false).unref();
    process.on("beforeExit", idle);
    setImmediate(() => {}); // If node has just been idle, it says so again only after more work.
    process.stdin.unref();
  });
}

// watchExit returns a function that calls the listeners for the process's end which were added since, and reports
// whether they left its exit code alone.
function watchExit() {
  const before = new Set(process.rawListeners("exit"));
  return (code) => {
    const { exitCode } = process;
    try {
      for (const listener of process.rawListeners("exit")) if (!before.has(listener)) listener.call(process, code);
      return process.exitCode === exitCode;
    } catch {
      return false;
    } finally {
      process.exitCode = undefined;
    }
  };
}

// dropMailToTheDead makes a message to a child that has ended go nowhere. Otherwise it raises an error, which the
// pool of vitest 3 answers with another message, for ever.
function dropMailToTheDead() {
  subscribe("child_process", ({ process: child }) => {
    for (const event of ["disconnect", "exit"]) child.once(event, () => (child.send &&= () => false));
  });
}

// inFolder lets a socket go by a relative path, since the whole one may be too long.
function inFolder(folder, open) {
  const home = process.cwd();
  process.chdir(folder);
  const socket = open("socket");
  process.chdir(home);
  return socket;
}

module.exports = { serve, within, drained, watchExit, inFolder, dropMailToTheDead };

// Tells when a test waits for an answer from a server in its own process, and nothing is left that could give one.
"use strict";
const { Server, Socket } = require("node:net");
const process = require("node:process"); // Tests may replace the global one.
const leftovers = require("./leftovers.cjs");

const { setInterval, clearInterval, setTimeout, clearTimeout } = globalThis; // Tests may fake them.
const LOOK_MS = 20;
const USUAL_TIMES = 2;

// ownEnds returns those of some handles that are servers, or ends of a connection whose other end is among them.
function ownEnds(handles) {
  const sockets = handles.filter((handle) => handle instanceof Socket && handle.localPort);
  const arePeers = (a, b) => a.localPort === b.remotePort && a.remotePort === b.localPort;
  const hasPeer = (end) => sockets.some((other) => arePeers(end, other));
  return [...handles.filter((handle) => handle instanceof Server), ...sockets.filter(hasPeer)];
}

const stateOf = (end) => [end.bytesRead, end.bytesWritten, end.readableEnded, end.writableEnded, end.destroyed];

// discount keeps an end from counting as work. It returns the function that undoes this, unless the end's owner has
// let go of it meanwhile, as a pool does with a client.
function discount(end) {
  let counts = true;
  const wish = (wanted) => () => {
    counts = wanted;
    return end;
  };
  Object.assign(end.unref(), { ref: wish(true), unref: wish(false) });
  return () => {
    delete end.ref;
    delete end.unref;
    if (counts) end.ref();
  };
}

// watch calls giveUp once node has run out of work, with whether any such ends were open. To that end it keeps them
// from counting as work, and also some handles of the runner's own. Nor does a time-out such as a socket's count, so
// the test first gets a multiple of its usual time. It returns the function that ends the watch.
function watch(giveUp, usual, ...runners) {
  const ends = new Set();
  const undoings = [];
  const allowance = setTimeout(() => {}, USUAL_TIMES * usual);
  for (const handle of runners) handle?.unref?.();
  const look = () => {
    for (const end of ownEnds([...ends, ...process._getActiveHandles()])) {
      if (!ends.has(end)) undoings.push(discount(end));
      ends.add(end);
    }
  };
  const looking = setInterval(look, LOOK_MS).unref();
  let known = "";
  let lookingAgain;
  const idle = () => {
    const state = [...ends].map(stateOf).join(";");
    if (state !== known) { // Something may be on its way.
      known = state;
      lookingAgain = setTimeout(look, LOOK_MS);
      return;
    }
    stop();
    for (const end of ends) if (end instanceof Socket) leftovers.close(end); // A tear-down would wait for it.
    giveUp(ends.size > 0);
  };
  const stop = () => {
    clearTimeout(allowance);
    clearInterval(looking);
    clearTimeout(lookingAgain);
    process.off("beforeExit", idle);
    for (const handle of runners) handle?.ref?.();
    for (const undo of undoings.splice(0)) undo();
  };
  process.on("beforeExit", idle);
  return stop;
}

// begin returns a function that closes the ends which were opened since, as a test that fails often does not.
function begin() {
  const before = new Set(process._getActiveHandles());
  return () => ownEnds(process._getActiveHandles().filter((handle) => !before.has(handle))).forEach(leftovers.close);
}

module.exports = { watch, begin };

// A reporter for node --test that writes one line of JSON for each test that ends, and one at the end.
import process from "node:process"; // Tests may replace the global one.
import { inspect } from "node:util";

const { setTimeout, clearTimeout } = globalThis; // Tests may fake them.
const USUAL_MS = Number(new URL(import.meta.url).searchParams.get("usual")); // A clean run's time, or 0 if unknown.
const UNKNOWN_MS = 2000;
const FLUSH_MS = 200;
const WAITING = { "test:enqueue": 1, "test:pass": -1, "test:fail": -1 }; // What an event adds to the tests to come.

const isSkipped = ({ skip, todo }) => Boolean(skip || todo || skip === "" || todo === "");

// The file's tear-down may take most of a run. If no clean one is known, this one's time so far is the guide.
const lingerMs = () => 1000 + 2 * (USUAL_MS || UNKNOWN_MS + 1000 * process.uptime());

// A red test often does not get to close its server, and node would wait for that for ever. So a red run is ended a
// while after its last test.
async function* endingSoon(events) {
  let timer;
  let waiting = 0;
  let isRed = false;
  for await (const event of events) {
    const { type, data } = event;
    isRed ||= type === "test:fail" && !isSkipped(data);
    if (data?.nesting === 0 && type in WAITING) {
      clearTimeout(timer);
      waiting += WAITING[type];
      if (isRed && waiting === 0) timer = setTimeout(end, lingerMs()).unref();
    }
    yield event;
  }
}

function end() {
  process.emit("beforeExit", 1); // At that, node closes its report.
  setTimeout(() => process.exit(1), FLUSH_MS).unref();
}

export async function* lines(events) {
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details.error;
    const cause = error?.cause ?? error;
    yield JSON.stringify({
      titles: [...titles.slice(0, data.nesting), data.name],
      line: data.line,
      group: data.details.type === "suite",
      skipped: isSkipped(data),
      failure: type === "test:fail" ? error?.failureType ?? "testCodeFailure" : "",
      message: error ? cause?.stack ?? inspect(cause) : "",
    }) + "\n";
  }
  yield '{"end":true}\n';
}

export default async function* report(events) {
  yield* lines(endingSoon(events));
}

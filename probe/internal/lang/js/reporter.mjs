// A reporter for node --test that writes one line of JSON for each test that ends, and one at the end.
import { inspect } from "node:util";

export default async function* report(events) {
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
      skipped: Boolean(data.skip || data.todo || data.skip === "" || data.todo === ""),
      failure: type === "test:fail" ? error?.failureType ?? "testCodeFailure" : "",
      message: error ? cause?.stack ?? inspect(cause) : "",
    }) + "\n";
  }
  yield '{"end":true}\n';
}

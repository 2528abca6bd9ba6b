// Hands the lines of reporter.mjs, which is put beside it, to node-server.cjs.
import report from "./reporter.mjs";

export default async function* forward(events) {
  for await (const line of report(events)) globalThis[Symbol.for("guardprobe.report")](line);
}

// Hands the lines of reporter.mjs, which is put beside it, to node-server.cjs.
import { lines } from "./reporter.mjs";

export default async function* forward(events) {
  for await (const line of lines(events)) globalThis[Symbol.for("guardprobe.report")](line);
}

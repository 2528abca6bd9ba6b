// The loader's side of modules.cjs, in a thread of its own. In each run, every file has another address.
import { receiveMessageOnPort } from "node:worker_threads";
import hook from "./hook.cjs";

let port, runner;
let runs = 0;

export function initialize(data) {
  ({ port, runner } = data);
}

export async function resolve(specifier, context, next) {
  for (let received; (received = receiveMessageOnPort(port)); runs++) hook.begin(received.message);
  const found = await next(specifier, context);
  if (!found.url.startsWith("file:") || found.url.startsWith(`${runner}/`)) return found;
  const url = new URL(found.url);
  url.searchParams.set("guardprobe", runs);
  return { ...found, url: url.href };
}

// The loader's side of modules.cjs, in a thread of its own. A file is loaded anew by getting another address.
import { receiveMessageOnPort } from "node:worker_threads";
import hook from "./hook.cjs";

let port, runner;
let [runs, reloads] = [0, 0];

export function initialize(data) {
  ({ port, runner } = data);
}

export async function resolve(specifier, context, next) {
  for (let received; (received = receiveMessageOnPort(port)); runs++) {
    hook.begin(received.message.settings);
    if (!received.message.shares) reloads++;
  }
  const found = await next(specifier, context);
  if (!found.url.startsWith("file:") || found.url.startsWith(`${runner}/`)) return found;
  const url = new URL(found.url);
  url.searchParams.set("guardprobe", url.pathname.includes("/node_modules/") ? reloads : runs);
  return { ...found, url: url.href };
}

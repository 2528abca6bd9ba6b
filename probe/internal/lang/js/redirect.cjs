// Loaded first by each node in a copy. A file of the project that is asked for in the checkout comes from the copy.
"use strict";
const nodeModule = require("node:module");

const [checkout, copy, temp] = $FOLDERS;

function inCopy(file) {
  const isIn = (folder) => String(file).startsWith(`${folder}/`);
  const stays = !isIn(checkout) || isIn(copy) || isIn(temp) || file.includes("/node_modules/", checkout.length);
  return stays ? file : copy + file.slice(checkout.length);
}

// The request may name a file that only the copy has.
nodeModule._resolveFilename = new Proxy(nodeModule._resolveFilename, {
  apply: (resolve, self, [request, ...more]) => inCopy(Reflect.apply(resolve, self, [inCopy(request), ...more])),
});

// Writes to the real disk, also while a test has put a fake one below node's fs, as mock-fs does.
"use strict";
const fs = require("fs"); // The loader esm knows no "node:" in a module's name.

const NAMES = ["open", "close", "writeString"];
let binding, real;

const present = () => NAMES.map((name) => binding[name]);
const put = (functions) => NAMES.forEach((name, i) => (binding[name] = functions[i]));

// Asking for the binding is deprecated, so it is only remembered when some other code asks.
process.binding &&= new Proxy(process.binding, {
  apply(ask, self, args) {
    const given = Reflect.apply(ask, self, args);
    if (args[0] === "fs" && !binding) {
      binding = given;
      real = present();
    }
    return given;
  },
});

function really(act) {
  return (...args) => {
    if (binding?.open === real?.[0]) return act(...args);
    const fake = present();
    put(real);
    try {
      return act(...args);
    } finally {
      put(fake);
    }
  };
}

module.exports = { openSync: really(fs.openSync), closeSync: really(fs.closeSync), writeSync: really(fs.writeSync) };

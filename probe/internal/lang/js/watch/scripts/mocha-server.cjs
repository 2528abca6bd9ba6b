// Loaded before mocha's own command, which then applies the project's settings. Where that would run the tests, this
// takes requests instead. Each gets a new root suite and new modules, and the process is put back as it was.
"use strict";
const { isMainThread } = require("node:worker_threads");

if (isMainThread && process.env.GUARDPROBE_MOCHA_SCRIPT) require("./mocha-runner.cjs").takeOver();

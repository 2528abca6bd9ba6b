package watch_test

import (
	"testing"

	"github.com/guardprobe/guardprobe/testdata/jstools"
)

func TestAMessageToAKilledWorkerRaisesNoError(t *testing.T) {
	jstools.Parser(t) // It skips where node is missing.
	const script = `
require("./scripts/warm.cjs").dropMailToTheDead();
const child = require("node:child_process").spawn(process.execPath, ["-e", "process.on('message', (m) => process.send(m))"], { stdio: ["ignore", "ignore", "ignore", "ipc"] });
const seen = [];
child.on("error", (error) => seen.push(error.code));
child.on("message", (message) => seen.push(message) && child.kill("SIGKILL"));
child.on("exit", () => child.send("late"));
child.send("early");
process.on("exit", () => process.stdout.write(seen.join()));`
	if out, err := jstools.Node(t.Context(), []string{"-e", script}, nil); err != nil || string(out) != "early" {
		t.Errorf("got %q, %v; want only the answer of the living child", out, err)
	}
}

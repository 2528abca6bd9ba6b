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

func TestWhatARunLeavesOpenIsClosedInSilenceIfThatIsAllowed(t *testing.T) {
	jstools.Parser(t)
	const script = `
const net = require("node:net"), leftovers = require("./scripts/leftovers.cjs");
const listen = () => new Promise((done) => net.createServer().listen(0, "127.0.0.1", function () { done(this); }));
(async () => {
  const earlier = await listen(), [kept, closed] = [leftovers.watch(false), leftovers.watch(true)];
  const server = (await listen()).on("close", () => console.log("told"));
  await new Promise((done) => net.connect(server.address().port, "127.0.0.1", done).on("close", () => console.log("told")));
  console.log(await kept(), await closed(), server.listening, earlier.listening);
  process.exit();
})();`
	if out, err := jstools.Node(t.Context(), []string{"-e", script}, nil); err != nil || string(out) != "false true false true\n" {
		t.Errorf("got %q, %v; want only the later server closed, and only where that is allowed", out, err)
	}
}

func TestAKeptScriptHasNewStateAndTheImportsOfTheLatestRun(t *testing.T) {
	jstools.Parser(t)
	const script = `
require("./scripts/compiled.cjs");
const vm = require("node:vm");
const text = "globalThis.n = (globalThis.n ?? 0) + 1; import('x').catch((run) => run + n)";
const compile = (run, text, filename = "/node_modules/a.js") =>
  new vm.Script(text, { filename, importModuleDynamically: () => Promise.reject(run) });
(async () => {
  const first = compile("first", text), seen = [await first.runInNewContext()], second = compile("second", text);
  seen.push(await second.runInNewContext(), first === second, compile("", "7").runInNewContext());
  console.log(...seen, compile("", text, "/a.js") === compile("", text, "/a.js"));
})();`
	out, err := jstools.Node(t.Context(), []string{"--experimental-vm-modules", "-e", script}, nil)
	if want := "first1 second1 true 7 false\n"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func TestOnlyAPackagesBroadcastChannelMayOutliveARunAndThenHearsNothing(t *testing.T) {
	jstools.Parser(t)
	const script = `
const open = (filename) => require("node:vm").runInThisContext("new BroadcastChannel('tabs')", { filename });
import("./scripts/state.mjs").then(async ({ remember }) => {
  const restore = remember(), seen = [];
  open("/node_modules/mocks.js").onmessage = () => seen.push("heard");
  seen.push(await restore());
  const later = open("/node_modules/mocks.js");
  open("/app.js").postMessage("");
  await new Promise((done) => (later.onmessage = done));
  seen.push(await restore());
  console.log(...seen);
  process.exit();
});`
	if out, err := jstools.Node(t.Context(), []string{"-e", script}, nil); err != nil || string(out) != "true false\n" {
		t.Errorf("got %q, %v; want the process fit for another run only after the first", out, err)
	}
}

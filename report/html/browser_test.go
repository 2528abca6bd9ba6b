package html

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/sample"
)

// A browser is one tab of a headless Chromium, driven by the DevTools protocol over a pipe.
type browser struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	id      int
	session string
	loaded  bool
}

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && runtime.GOOS != "windows" {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("CI must test the page; install chromium")
	}
	t.Skip("chromium is not on PATH")
	return ""
}

func startBrowser(t *testing.T) *browser {
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--remote-debugging-pipe", "--user-data-dir=" + t.TempDir()}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // It does not start as root otherwise.
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	cmd := exec.CommandContext(ctx, findChromium(t), args...)
	commands, in, err := os.Pipe()
	check(t, err)
	out, answers, err := os.Pipe()
	check(t, err)
	cmd.ExtraFiles = []*os.File{commands, answers}
	check(t, cmd.Start())
	commands.Close()
	answers.Close()
	t.Cleanup(func() {
		in.Close() // Chromium ends with its pipe.
		_ = cmd.Wait()
		out.Close()
		cancel()
	})
	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	target := b.call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session, _ = b.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Page", "Runtime", "Log"} {
		b.call(domain+".enable", object{})
	}
	return b
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type object = map[string]any

func (b *browser) call(method string, params object) object {
	b.id++
	command := object{"id": b.id, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	data, err := json.Marshal(command)
	check(b.t, err)
	_, err = b.in.Write(append(data, 0))
	check(b.t, err)
	for {
		if id, result := b.receive(); id == b.id {
			return result
		}
	}
}

// receive reads one message. An exception, or a complaint such as a breach of the page's policy, fails the test.
func (b *browser) receive() (id int, result object) {
	data, err := b.out.ReadBytes(0)
	check(b.t, err)
	var m struct {
		ID            int
		Method        string
		Result, Error object
	}
	check(b.t, json.Unmarshal(data[:len(data)-1], &m))
	if m.Error != nil || m.Result["exceptionDetails"] != nil || m.Method == "Runtime.exceptionThrown" || m.Method == "Log.entryAdded" {
		b.t.Fatalf("%s", data)
	}
	b.loaded = b.loaded || m.Method == "Page.loadEventFired"
	return m.ID, m.Result
}

// run is a subtest in the same tab.
func (b *browser) run(name string, body func()) {
	parent := b.t
	parent.Run(name, func(t *testing.T) {
		b.t = t
		body()
	})
	b.t = parent
}

func (b *browser) open(r *report.Report) { b.openAt(r, "") }

// openAt loads a new copy of a report's page, with a fragment such as "#q=fee" in the address.
func (b *browser) openAt(r *report.Report, fragment string) {
	path := filepath.Join(b.t.TempDir(), "report.html")
	check(b.t, os.WriteFile(path, []byte(sample.Written(b.t, Write, r)), 0o644))
	b.loaded = false
	for b.call("Page.navigate", object{"url": "file://" + path + fragment}); !b.loaded; {
		b.receive()
	}
}

// search puts words into the search box in place of those that it has.
func (b *browser) search(words string) {
	b.eval(`all("#search")[0].focus() + all("#search")[0].select()`)
	b.call("Input.insertText", object{"text": words})
}

// click clicks the first element that a selector finds.
func (b *browser) click(selector string) {
	b.eval("all(" + strconv.Quote(selector) + ")[0].click()")
}

// openEverything opens each row, fold, panel and run of folded lines.
func (b *browser) openEverything() {
	const closed = `all("details:not([open]) > summary, button.gap, button[aria-expanded=false]")`
	for b.eval(closed+`.map((control) => control.click()).length`) != "0" {
		b.eval("0")
	}
}

// eval returns an expression's value as text, once the events that are due have been handled.
func (b *browser) eval(expression string) string {
	script := `(async () => {
		await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
		const all = (selector) => [...document.querySelectorAll(selector)];
		const texts = (selector) => all(selector).map((e) => e.textContent).join("|");
		return String(` + expression + `);
	})()`
	result, _ := b.call("Runtime.evaluate", object{"expression": script, "awaitPromise": true})["result"].(object)
	value, _ := result["value"].(string)
	return value
}

func (b *browser) expect(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// press sends Tab, Enter or one character as a keyboard would.
func (b *browser) press(key string) {
	down := object{"type": "keyDown", "key": key, "text": key}
	switch key {
	case "Tab":
		down["text"], down["windowsVirtualKeyCode"] = "", 9
	case "Enter":
		down["text"], down["windowsVirtualKeyCode"] = "\r", 13
	}
	b.call("Input.dispatchKeyEvent", down)
	b.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key})
}

// activate tabs to the next control whose text holds label, or link whose text it is, and presses Enter.
func (b *browser) activate(label string) {
	b.t.Helper()
	focused := `all(":focus").some((e) =>
		e.matches("a") && e.textContent == "` + label + `" ||
		e.matches("button, summary") && e.textContent.includes("` + label + `"))`
	for range 30 {
		b.press("Tab")
		if b.eval(focused) == "true" {
			b.press("Enter")
			b.eval("0")
			return
		}
	}
	b.t.Fatalf("the keyboard does not reach %q", label)
}

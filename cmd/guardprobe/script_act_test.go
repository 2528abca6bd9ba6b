package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

type stateKey struct{}

// scriptState is what a script's commands pass on to each other.
type scriptState struct {
	writable []string // What the next run may change in the checkout.
}

func stateOf(ts *testscript.TestScript) *scriptState { return ts.Value(stateKey{}).(*scriptState) }

// cmdLay is "lay NAME...". It copies the script's folder NAME, or else a shared fixture, over the checkout.
func cmdLay(ts *testscript.TestScript, names []string) {
	for _, name := range names {
		files := os.DirFS(filepath.Join(ts.Getenv("WORK"), name))
		if _, err := fs.Stat(files, "."); err != nil {
			archive, err := txtar.ParseFile(filepath.Join("../../testdata/fixtures", name+".txtar"))
			ts.Check(err)
			for _, f := range archive.Files {
				ts.Check(writeWithFolders(filepath.Join(ts.Getenv("REPO"), f.Name), f.Data))
			}
			continue
		}
		ts.Check(fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(files, path)
			return errors.Join(err, writeWithFolders(filepath.Join(ts.Getenv("REPO"), path), data))
		}))
	}
}

// cmdCommit is "commit [NAME...]". It lays the names down and commits everything, tagged with the last of them.
func cmdCommit(ts *testscript.TestScript, names []string) {
	cmdLay(ts, names)
	git := func(args ...string) { ts.Check(ts.Exec("git", append([]string{"-C", ts.Getenv("REPO")}, args...)...)) }
	git("init", "-q", "--template=")
	git("add", "-A")
	git("commit", "-q", "-m", "Add "+strings.Join(names, ", "))
	if len(names) > 0 {
		git("tag", "-f", names[len(names)-1])
	}
}

// cmdMayWrite is "may-write PATH...". It lets the next run change these files or folders of the checkout.
func cmdMayWrite(ts *testscript.TestScript, paths []string) { stateOf(ts).writable = paths }

// cmdExits is "exits CODE [WRAPPER...] guardprobe ARG...". CODE is -1 for death by a signal.
func cmdExits(ts *testscript.TestScript, args []string) {
	at := slices.Index(args, "guardprobe")
	if at < 1 {
		ts.Fatalf("usage: exits CODE [WRAPPER...] guardprobe ARG...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	ts.Check(os.RemoveAll(reportPath(ts)))
	if lacks(args[at+1:], "json") {
		args = append(slices.Clone(args), "--json", reportPath(ts))
	}
	if repeat := ts.Getenv("REPEAT"); repeat != "" && lacks(args[at+1:], "repeat") {
		args = append(slices.Clone(args), "--repeat", repeat)
	}
	before, got := checkoutContent(ts), 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if diff := cmp.Diff(before, checkoutContent(ts)); diff != "" {
		ts.Fatalf("the checkout changed (-before +after):\n%s", diff)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
	stateOf(ts).writable = nil
	if _, err := os.Stat(reportPath(ts)); err == nil {
		checkReport(ts, got)
		checkSchema(ts)
	}
}

// lacks reports whether the arguments name a command that takes a flag, and do not give it yet.
func lacks(args []string, flag string) bool {
	cmd, _, err := new(app).root().Find(args)
	return err == nil && cmd.Flags().Lookup(flag) != nil && !slices.Contains(args, "--"+flag)
}

// checkoutContent describes every file, link and folder of the checkout, .git included.
func checkoutContent(ts *testscript.TestScript) map[string]string {
	content, files := map[string]string{}, os.DirFS(ts.Getenv("REPO"))
	ts.Check(fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		writable := func(allowed string) bool { return strings.HasPrefix(path+"/", allowed+"/") }
		if err != nil || slices.ContainsFunc(stateOf(ts).writable, writable) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var data []byte
		var target string
		if info.Mode().IsRegular() {
			data, err = fs.ReadFile(files, path)
		} else if info.Mode()&fs.ModeSymlink != 0 {
			target, err = fs.ReadLink(files, path)
		}
		content[path] = fmt.Sprintf("%v %.8x %s", info.Mode(), sha256.Sum256(data), target)
		return err
	}))
	return content
}

// cmdEnded is "ended FILE". It waits for the end of the process whose id the file holds.
func cmdEnded(ts *testscript.TestScript, args []string) {
	pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(args[0])))
	ts.Check(err)
	process, err := os.FindProcess(pid)
	ts.Check(err)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if process.Signal(syscall.Signal(0)) != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
	}
	ts.Fatalf("process %d is still running", pid)
}

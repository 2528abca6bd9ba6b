//go:build linux

package scratch_test

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/scratch"
)

const committed = "git init -q; echo 1 >f; save; "

// needBubblewrap asks bwrap itself, so that a fault in Sandbox can't turn these tests into skips.
func needBubblewrap(t *testing.T) {
	t.Helper()
	out, err := exec.Command(
		"bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc", "true",
	).CombinedOutput()
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("CI must have a bubblewrap that works: %v\n%s", err, out)
	} else if err != nil {
		t.Skipf("bubblewrap does not work here: %v\n%s", err, out)
	}
}

// homed is project with a home folder of its own, which is ../home.
func homed(t *testing.T, script string) (dir, home string) {
	t.Helper()
	dir = project(t, "mkdir ../home")
	home = filepath.Join(filepath.Dir(dir), "home")
	t.Setenv("HOME", home)
	for _, name := range []string{"XDG_CONFIG_HOME", "GOENV", "GOPATH", "GOMODCACHE", "GOFLAGS", "CARGO_HOME"} {
		t.Setenv(name, "")
	}
	sh(t, dir, script)
	return dir, home
}

func sandboxed(t *testing.T, dir string, hidden ...string) (*scratch.Copy, *scratch.Repo) {
	t.Helper()
	needBubblewrap(t)
	repo := open(t, dir)
	ok(t, repo.Sandbox(t.Context(), hidden...))
	return copyOf(t, repo, working(t, repo)), repo
}

// sees checks which of some files, all of which exist, a process can read.
func sees(t *testing.T, c *scratch.Copy, want bool, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		name = filepath.Join(dir, name)
		must(os.ReadFile(name))(t)
		exit := must(c.Run(t.Context(), scratch.Command{Args: []string{"cat", name}}))(t)
		if got := exit.Code == 0; got != want {
			t.Errorf("%s can be read: %v, want %v\n%s", name, got, want, exit.Output)
		}
	}
}

const files = `put() { for f; do mkdir -p "${f%/*}"; echo "made up: $f" >"$f"; done; }; `

func TestASandboxKeepsOnlyTheSettingsOfToolchains(t *testing.T) {
	dir, home := homed(t, committed+`mkdir -p ~/.config/go
		printf 'GOFLAGS=-tags=saved\nGOPROXY=https://me:made-up@example.com\nGOAUTH=made-up\n' >~/.config/go/env
		git remote add origin https://me:made-up@example.com/shop`)
	t.Setenv("DEPLOY_TOKEN", "made-up")
	t.Setenv("NODE_OPTIONS", "--x=https://me:made-up@example.com")
	t.Setenv("TZ", "Asia/Tokyo")
	c, _ := sandboxed(t, dir)
	cmd := shell(`env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline .git/config 2>/dev/null || true`)
	cmd.Env = []string{"OWN=given"}
	out := must(c.Run(t.Context(), cmd))(t).Output
	if strings.Contains(out, "made-up") {
		t.Errorf("a secret is visible:\n%q", out)
	}
	for _, want := range []string{
		"TZ=Asia/Tokyo", "OWN=given", "GOFLAGS=-tags=saved", "HOME=" + home, "TMPDIR=" + c.Temp,
		"https://example.com/shop",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("%s is missing", want)
		}
	}
}

func TestACommandsEnvironmentDoesNotActOnBubblewrap(t *testing.T) {
	dir := project(t, committed)
	c, _ := sandboxed(t, dir)
	// The dynamic loader writes its log to this path, which exists only outside.
	cmd := scratch.Command{Args: []string{"true"}, Env: []string{"LD_DEBUG=libs", "LD_DEBUG_OUTPUT=" + dir + "/log"}}
	must(c.Run(t.Context(), cmd))(t)
	equal(t, "written outside", must(filepath.Glob(dir+"/log*"))(t), nil)
}

func TestASandboxReadsNeitherHomeNorCheckoutNorTrustedCopies(t *testing.T) {
	dir, home := homed(t, files+committed+"put ~/.netrc ~/.ssh/key ../beside/file")
	trusted, _ := copied(t, dir)
	ok(t, trusted.Close())
	t.Setenv("PATH", os.Getenv("PATH")+":"+home+":"+dir+":"+filepath.Dir(dir)+":/")
	c, _ := sandboxed(t, dir)
	sees(t, c, false, home, ".netrc", ".ssh/key", "../beside/file", "../shop/f", "../shop/.git/config")
	sees(t, c, false, trusted.Root, "f")
	equal(t, "home", in(t, c, "ls -A ~"), "")
	equal(t, "history", in(t, c, "git show HEAD:f"), "1")
}

func TestASandboxWritesOnlyToItsOwnFolders(t *testing.T) {
	dir, home := homed(
		t,
		files+committed+"put ~/bin/tool ~/go/pkg/mod/m/m.go .venv/pyvenv.cfg node_modules/a/package.json",
	)
	t.Setenv("PATH", os.Getenv("PATH")+":"+home+"/bin")
	c, _ := sandboxed(t, dir)
	before := []map[string]string{contents(t, dir), contents(t, home)}
	cmd := shell(fmt.Sprintf(`for d in . "$TMPDIR" %q "${GOCACHE%%/*}" ~; do echo x >"$d/new"; done
		for d in %[2]q/.git/objects ~/bin ~/go/pkg/mod .venv node_modules/a ..; do if touch "$d/new"; then exit 9; \
			fi; done
		test -w /tmp; if test -w /; then exit 9; fi; touch %[2]q/new || true`, c.Store, dir))
	cmd.Confine, cmd.Writable = true, []string{dir, home + "/go/pkg/mod"}
	if exit := must(c.Run(t.Context(), cmd))(t); exit.Code != 0 {
		t.Errorf("exit %d\n%s", exit.Code, exit.Output)
	}
	equal(t, "checkout and home", []map[string]string{contents(t, dir), contents(t, home)}, before)
	for _, own := range []string{c.Root, c.Temp, c.Store} {
		must(os.Stat(own + "/new"))(t)
	}
}

// TestHelperDial prints whether it can reach an address, and whether it can reach a listener of its own.
func TestHelperDial(t *testing.T) {
	address := os.Getenv("SCRATCH_DIAL")
	if address == "" {
		t.Skip("only a child of another test")
	}
	own := must(net.Listen("tcp", "127.0.0.2:0"))(t)
	_, outer := net.Dial("tcp", address)
	_, inner := net.Dial("tcp", own.Addr().String())
	fmt.Printf("outer %v, inner %v\n", outer == nil, inner == nil)
}

func TestASandboxHasALoopbackOfItsOwn(t *testing.T) {
	dir := project(t, committed)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	trusted, _ := copied(t, dir)
	c, _ := sandboxed(t, dir)
	for c, want := range map[*scratch.Copy]string{trusted: "outer true, inner true", c: "outer false, inner true"} {
		ok(t, c.Write(scratch.File{Path: "helper", Mode: 0o755, Data: must(os.ReadFile(must(os.Executable())(t)))(t)}))
		out := in(t, c, "SCRATCH_DIAL="+listener.Addr().String()+" ./helper -test.run=^TestHelperDial$")
		equal(t, "connections", strings.Split(out, "\n")[0], want)
	}
}

func TestASandboxHasNoPowersAndNothingOfOurProcess(t *testing.T) {
	dir := project(t, committed+"echo made-up >../key")
	fd := must(syscall.Open(dir+"/../key", syscall.O_RDONLY, 0))(t) // Without O_CLOEXEC, as a shell hands it on.
	defer syscall.Close(fd)
	c, _ := sandboxed(t, dir)
	equal(
		t,
		"capabilities",
		in(t, c, "grep -E '^(CapEff|CapPrm|NoNewPrivs)' /proc/self/status | cut -f2 | xargs"),
		"0000000000000000 0000000000000000 1",
	)
	equal(t, "processes", in(t, c, "cd /proc; echo [0-9]*"), "1 2")
	equal(t, "open files", in(t, c, "ls /proc/self/fd | xargs"), "0 1 2 3") // The last is ls's own.
}

func TestHiddenFilesCannotBeReadWhereverTheyLie(t *testing.T) {
	dir, home := homed(
		t,
		files+committed+"put ./key.pem ~/bin/key.pem ~/bin/tool node_modules/key.pem node_modules/a/key.pem; "+
			"ln -s bin ~/via",
	)
	t.Setenv("PATH", os.Getenv("PATH")+":"+home+"/via")
	t.Chdir(dir)
	c, repo := sandboxed(t, dir, "key.pem", home+"/via/key.pem", "node_modules/key.pem", "node_modules/a/key.pem")
	sees(t, c, true, home, "bin/tool", "via/tool")
	sees(t, c, false, home, "bin/key.pem", "via/key.pem")
	equal(t, "in the copy", in(t, c, "cat key.pem node_modules/key.pem node_modules/a/key.pem 2>/dev/null || true"), "")
	equal(t, "the snapshot", working(t, repo).Paths(), []string{"f"})
}

func TestSandboxRefusesWhereItCannotHold(t *testing.T) {
	needBubblewrap(t)
	dir := project(t, committed+`git rm -q --cached f; git commit -qm gone; mkdir bin ../bin
		printf '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n' >bin/bwrap
		chmod +x bin/bwrap; cp bin/bwrap ../bin`)
	repo := open(t, dir)
	says(t, repo.Sandbox(t.Context(), dir+"/f"), "cannot hide", "history")
	late := open(t, dir)
	working(t, late)
	says(t, late.Sandbox(t.Context()), "call Sandbox first")
	t.Setenv("PATH", dir+"/bin")
	says(t, repo.Sandbox(t.Context()), "no `bwrap` on PATH", "install")
	t.Setenv("PATH", filepath.Dir(dir)+"/bin")
	says(t, repo.Sandbox(t.Context()), "No permissions to create new namespace", "user namespaces")
}

func TestASandboxedCommandEndsLikeAnyOther(t *testing.T) {
	c, _ := sandboxed(t, project(t, committed+`printf '#!/no/such/shell\n' >orphan; chmod +x orphan`))
	run := func(cmd scratch.Command) scratch.Exit { return must(c.Run(t.Context(), cmd))(t) }
	for script, want := range map[string]int{
		"true": 0, "echo 'bwrap: execvp x: No such file or directory'; exit 1": 1, "exit 7": 7, "kill -9 $$": 137,
	} {
		equal(t, script, run(shell(script)).Code, want)
	}
	for _, program := range []string{"no-such-program", "./missing", "./orphan"} {
		if _, err := c.Run(t.Context(), scratch.Command{Args: []string{program}}); !errors.Is(err, exec.ErrNotFound) {
			t.Errorf("%s: got %v, want exec.ErrNotFound", program, err)
		}
	}
	_, err := c.Run(t.Context(), scratch.Command{Args: []string{"true"}, Dir: "missing"})
	says(t, err, "cannot run true", "missing")
	var out bytes.Buffer
	piped := shell("tr a b; echo aside >&2")
	piped.Stdin, piped.Stdout = strings.NewReader("aa"), &out
	equal(t, "streams", []string{run(piped).Output, out.String()}, []string{"aside\n", "bb"})
	equal(
		t,
		"timed out",
		run(scratch.Command{Args: []string{"sleep", "600"}, Timeout: 100 * time.Millisecond}).TimedOut,
		true,
	)
	greedy := shell("x=$(head -c 200000000 /dev/zero | tr '\\0' a); sleep 600")
	greedy.Memory = 30 << 20
	equal(t, "out of memory", run(greedy).OutOfMemory, true)
}

func TestNothingOutlivesItsSandbox(t *testing.T) {
	c, _ := sandboxed(t, project(t, committed))
	in(
		t,
		c,
		"env -i setsid flock f sh -c 'touch held; sleep 600' >/dev/null 2>&1 & until [ -e held ]; do sleep 0.01; done",
	)
	file := must(os.Open(c.Root + "/f"))(t)
	defer file.Close()
	ok(t, syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB))
}

func TestASandboxRunsAProgramOfAnotherCopyButCannotChangeThatCopy(t *testing.T) {
	first, repo := sandboxed(t, project(t, committed))
	second := copyOf(t, repo, working(t, repo))
	in(
		t,
		first,
		fmt.Sprintf(
			`cd %q; printf '#!/bin/sh\ncat "$1/f"; touch "$1/new"; ! touch "$0"\n' >program; chmod +x program`,
			first.Store,
		),
	)
	exit := must(
		second.Run(
			t.Context(),
			scratch.Command{Args: []string{first.Store + "/program", first.Root}, Writable: []string{first.Root}},
		),
	)(
		t,
	)
	equal(t, exit.Output, []any{exit.Code, exit.Output[:2]}, []any{0, "1\n"})
	written := scratch.File{Path: "new"}
	equal(t, "written in", []bool{first.Holds(written), second.Holds(written)}, []bool{false, true})
}

func TestSandboxedRunsHaveABuildCacheOfTheirOwn(t *testing.T) {
	dir, home := homed(t, committed)
	t.Setenv("GOCACHE", home)
	c, _ := sandboxed(t, dir)
	if slices.Contains(c.Environ(), "GOCACHE="+home) ||
		!strings.HasPrefix(in(t, c, "echo $GOCACHE"), os.Getenv("GUARDPROBE_CACHE")) {
		t.Errorf("got %q", c.Environ())
	}
}

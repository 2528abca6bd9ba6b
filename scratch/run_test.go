//go:build unix

package scratch_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/conc"

	"github.com/guardprobe/guardprobe/scratch"
)

// TestHelperProcess is the child of the tests that need one written in Go.
func TestHelperProcess(t *testing.T) {
	switch os.Getenv("SCRATCH_HELPER") {
	case "hoard":
		held := bytes.Repeat([]byte{1}, 200<<20)
		time.Sleep(time.Minute)
		t.Log(len(held))
	case "guardprobe":
		c, _ := copied(t, ".")
		in(t, c, os.Getenv("SCRIPT"))
	default:
		t.Skip("runs only as a child")
	}
}

func emptyCopy(t *testing.T) *scratch.Copy {
	t.Helper()
	c, _ := copied(t, project(t, "mkdir sub"))
	return c
}

func needsSetsid(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("needs the setsid program")
	}
}

// linger is a command that notes its process id in a file and then sleeps.
func linger(file string) string { return "sh -c 'echo $$ >" + file + "; exec sleep 100'" }

func await(file string) string { return "until [ -s " + file + " ]; do sleep 0.01; done" }

// ends waits for the end of the process whose id is in a file.
func ends(t *testing.T, dir, file string) {
	t.Helper()
	pid := sh(t, dir, "cat "+file)
	eventually(t, "the end of the process in "+file, func() bool {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		if err != nil {
			return exec.Command("sh", "-c", "kill -0 "+pid).Run() != nil
		}
		return bytes.Contains(stat, []byte(") Z "))
	})
}

func TestRunReportsWhatTheProcessDid(t *testing.T) {
	c := emptyCopy(t)
	cmd := shell(`cat; echo "$PWD $A" >&2; exit 3`)
	cmd.Dir, cmd.Env, cmd.Stdin = "sub", []string{"A=1"}, strings.NewReader("in\n")
	exit := must(c.Run(t.Context(), cmd))(t)
	equal(t, "Elapsed is set", exit.Elapsed > 0, true)
	equal(t, "exit", exit, scratch.Exit{Code: 3, Output: "in\n" + c.Root + "/sub 1\n", Elapsed: exit.Elapsed})
	equal(t, "a signal", must(c.Run(t.Context(), shell("kill -TERM $$")))(t).Code, 143)

	for _, program := range []string{"no-such-program", "./no-such-program"} {
		if _, err := c.Run(t.Context(), scratch.Command{Args: []string{program}}); !errors.Is(err, exec.ErrNotFound) {
			t.Errorf("%s gave %v", program, err)
		}
	}
	_, err := c.Run(t.Context(), scratch.Command{Args: []string{"true"}, Dir: "gone"})
	says(t, err, "working folder is missing")
	_, err = c.Run(t.Context(), scratch.Command{Args: []string{"true"}, Dir: ".."})
	says(t, err, "outside the repository")
}

func TestOutputIsCappedButStdoutAndTeeAreNot(t *testing.T) {
	c := emptyCopy(t)
	var stdout, tee bytes.Buffer
	cmd := shell("echo first; head -c 1000000 /dev/zero; echo last >&2")
	out := must(c.Run(t.Context(), cmd))(t).Output
	equal(
		t,
		"head, tail and cap",
		[]bool{strings.HasPrefix(out, "first"), strings.HasSuffix(out, "last\n"), len(out) < 66000},
		[]bool{true, true, true},
	)
	cmd.Stdout, cmd.Tee = &stdout, &tee
	equal(t, "standard error", must(c.Run(t.Context(), cmd))(t).Output, "last\n")
	equal(t, "lengths", []int{stdout.Len(), tee.Len()}, []int{1000006, 1000011})
}

type slowWriter struct{ written int }

func (w *slowWriter) Write(p []byte) (int, error) {
	time.Sleep(300 * time.Millisecond)
	w.written += len(p)
	return len(p), nil
}

func TestASlowReaderLosesNoOutputAndAnOpenInputHoldsNothingUp(t *testing.T) {
	input, feed := io.Pipe()
	defer feed.Close()
	var stdout slowWriter
	cmd := shell("head -c 60000 /dev/zero")
	cmd.Stdin, cmd.Stdout = input, &stdout
	must(emptyCopy(t).Run(t.Context(), cmd))(t)
	equal(t, "bytes", stdout.written, 60000)
}

func TestChildrenEndWithTheirRun(t *testing.T) {
	needsSetsid(t)
	c := emptyCopy(t)
	for file, start := range map[string]string{
		"grouped":  "env -i " + linger("grouped") + " >/dev/null 2>&1",
		"detached": "setsid " + linger("detached"),
		"untagged": "setsid env -i " + linger("untagged"),
	} {
		equal(t, "output", in(t, c, start+" & "+await(file)+"; echo done"), "done")
		ends(t, c.Root, file)
	}
	in(t, c, "setsid "+linger("daemon")+" >/dev/null 2>&1 & "+await("daemon"))
	ok(t, c.Close())
	ends(t, c.Root, "daemon")
}

func TestATimeOutEndsALoopThatKeepsForking(t *testing.T) {
	needsSetsid(t)
	c := emptyCopy(t)
	cmd := shell(
		`for i in $(seq 300); do setsid env -i sleep 100 >/dev/null 2>&1 & echo $! >pid$i; sleep 0.01; done; sleep 100`,
	)
	cmd.Timeout = 400 * time.Millisecond
	exit := must(c.Run(t.Context(), cmd))(t)
	equal(t, "exit", exit, scratch.Exit{Code: 137, TimedOut: true, Elapsed: exit.Elapsed})
	for file := range strings.FieldsSeq(sh(t, c.Root, "find . -name 'pid*' -size +0")) {
		ends(t, c.Root, file)
	}
}

func TestATimeOutEndsProcessesThatEachForkMore(t *testing.T) {
	needsSetsid(t)
	c := emptyCopy(t)
	// Every generation doubles and leaves its group.
	// The depth is bounded so that a fault here cannot swamp the machine.
	cmd := shell(`echo 'echo $$ >pid$$; sleep 0.05
			[ $1 = 0 ] || for i in 1 2; do setsid env -i sh grow $(($1-1)) & done; exec sleep 100' >grow
		exec sh grow 8 >/dev/null 2>&1`)
	cmd.Timeout = 300 * time.Millisecond
	exit := must(c.Run(t.Context(), cmd))(t)
	equal(t, "exit", exit, scratch.Exit{Code: 137, TimedOut: true, Elapsed: exit.Elapsed})
	for file := range strings.FieldsSeq(sh(t, c.Root, "find . -name 'pid*' -size +0")) {
		ends(t, c.Root, file)
	}
}

func TestCancellingEndsTheRun(t *testing.T) {
	c := emptyCopy(t)
	ctx, cancel := context.WithCancel(t.Context())
	cmd := shell("echo started; sleep 100")
	cmd.Tee = cancelling(cancel)
	if exit, err := c.Run(ctx, cmd); !errors.Is(err, context.Canceled) || exit.TimedOut {
		t.Errorf("got %+v, %v", exit, err)
	}
}

type cancelling func()

func (c cancelling) Write(p []byte) (int, error) {
	c()
	return len(p), nil
}

func TestTheMemoryLimitCountsTheWholeGroup(t *testing.T) {
	c := emptyCopy(t)
	cmd := shell(`for i in 1 2; do "$SELF" -test.run=TestHelperProcess & done; wait`)
	cmd.Env, cmd.Memory = []string{"SCRATCH_HELPER=hoard", "SELF=" + must(os.Executable())(t)}, 300<<20
	exit := must(c.Run(t.Context(), cmd))(t)
	equal(t, "OutOfMemory and TimedOut", []bool{exit.OutOfMemory, exit.TimedOut}, []bool{true, false})
	cmd.Args = []string{"sleep", "0.2"}
	equal(t, "a modest process", must(c.Run(t.Context(), cmd))(t).Code, 0)
}

func TestKillingGuardprobeEndsItsChildrenAndFreesItsSlot(t *testing.T) {
	needsSetsid(t)
	dir := project(t, "echo 1 >f")
	notes := filepath.Dir(dir)
	script := "echo 2 >f; echo $PWD $TMPDIR >" + notes + "/paths; cd " + notes + "; env -i " +
		linger("grouped") + " & setsid " + linger("detached") + " & " + linger("leader")
	victim := exec.CommandContext(t.Context(), must(os.Executable())(t), "-test.run=TestHelperProcess")
	victim.Dir, victim.Env = dir, append(os.Environ(), "SCRATCH_HELPER=guardprobe", "SCRIPT="+script)
	ok(t, victim.Start())
	eventually(t, "the start of the children", func() bool {
		return len(strings.Fields(sh(t, notes, "cat grouped detached leader || true"))) == 3
	})
	paths := strings.Fields(sh(t, notes, "cat paths"))
	beside, _ := copied(t, dir)
	equal(t, "a slot in use is shared", beside.Root == paths[0], false)

	ok(t, victim.Process.Kill())
	says(t, victim.Wait(), "killed")
	for _, file := range []string{"leader", "grouped", "detached"} {
		ends(t, notes, file)
	}
	c, _ := copied(t, dir)
	equal(t, "the slot", c.Root, paths[0])
	equal(t, "its content", in(t, c, "cat f; ls -d "+paths[1]+" 2>/dev/null || true"), "1")
}

func TestAConfinedProcessWritesOnlyWhereItMay(t *testing.T) {
	if err := scratch.CanConfine(); err != nil {
		t.Skip(err)
	}
	dir := project(t, "mkdir ../precious ../allowed; echo text >../precious/thesis")
	c, s := copied(t, dir)
	before := contents(t, dir+"/../precious")
	succeeds := func(script string) bool {
		cmd := shell(script)
		cmd.Confine, cmd.Writable = true, []string{dir + "/../allowed", dir + "/../missing"}
		cmd.Env = []string{"P=" + dir + "/../precious", "STORE=" + c.Store}
		return must(c.Run(t.Context(), cmd))(t).Code == 0
	}
	const allowed = "mkdir -p a; cat $P/thesis >a/f; mv a/f $TMPDIR/f; touch $STORE/f $P/../allowed/f; " +
		"echo >/dev/null; echo >/dev/stdout"
	equal(t, "allowed writes", succeeds(allowed), true)
	for _, script := range []string{"rm -r $P", "echo >$P/thesis", "touch $P/new", "mv $P/thesis ."} {
		equal(t, script, succeeds(script), false)
	}
	equal(t, "the folder outside", contents(t, dir+"/../precious"), before)

	in(t, c, "touch "+dir+`/../precious/free; rm -r "$PWD"`)
	ok(t, os.WriteFile(dir+"/../precious/ours", nil, 0o644))
	ok(t, c.Reset(t.Context(), s))
	equal(t, "allowed writes in a folder made anew", succeeds(allowed), true)
}

func TestConcurrentRunsKeepToThemselves(t *testing.T) {
	c := emptyCopy(t)
	var group conc.WaitGroup
	for i := range 24 {
		group.Go(func() {
			name := strconv.Itoa(i)
			err := c.Write(
				scratch.File{Path: name, Data: []byte("#!/bin/sh\nsleep 0." + name + "; echo " + name), Mode: 0o755},
			)
			exit, runErr := c.Run(
				t.Context(),
				scratch.Command{Args: []string{"./" + name}, Confine: i%2 == 0, Writable: []string{c.Temp + name}},
			)
			if err != nil || runErr != nil || exit.Output != name+"\n" {
				t.Errorf("run %s: %+v, %v, %v", name, exit, err, runErr)
			}
		})
	}
	group.Wait()
}

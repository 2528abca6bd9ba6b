// Package sandbox runs processes under bubblewrap, in a file system that holds only tools and their own copy.
package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/proc"
)

// isolation has no --new-session, because every child has a session of its own already, and so no terminal.
var isolation = strings.Fields(`--unshare-user --unshare-pid --unshare-net --unshare-ipc --unshare-uts
	--unshare-cgroup-try --hostname localhost --cap-drop ALL --die-with-parent`)

// privateBytes bounds each folder that lives in memory, since the memory limit does not count files.
const privateBytes = "1073741824"

// A Bubblewrap is the bwrap program, seen to work on this machine.
type Bubblewrap struct {
	program          string
	options, private []string
}

// Find returns the bwrap on PATH after one trial, or says why there can be no sandbox.
// One in the checkout does not count.
func Find(ctx context.Context, checkout string) (*Bubblewrap, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf(
			"--sandbox needs Linux's namespaces, which %s lacks; "+
				"run guardprobe in a Linux virtual machine or container",
			runtime.GOOS,
		)
	}
	b := &Bubblewrap{options: slices.Clone(isolation)}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		name, err := exec.LookPath(filepath.Join(dir, "bwrap"))
		if err == nil && filepath.IsAbs(name) && b.program == "" &&
			!within(checkout, disk.Resolve(dir)) &&
			!within(checkout, disk.Resolve(name)) {
			b.program = name
		}
	}
	if b.program == "" {
		return nil, errors.New(
			"--sandbox needs bubblewrap, and there is no `bwrap` on PATH; install it, " +
				"for example with `apt-get install bubblewrap`",
		)
	}
	help, _ := exec.CommandContext(ctx, b.program, "--help").Output()
	if bytes.Contains(help, []byte("--disable-userns")) {
		b.options = append(b.options, "--disable-userns")
	}
	if bytes.Contains(help, []byte("--size")) {
		b.private = []string{"--size", privateBytes}
	}
	return b, errors.Join(b.try(ctx), withholdFiles())
}

func (b *Bubblewrap) try(ctx context.Context) error {
	v := &View{host: Host{Home: Home(), Checkout: os.DevNull}, mounts: map[string]mount{"/tmp": {kind: private}}}
	v.system()
	v.show("/bin/sh")
	args := slices.Concat(
		b.options,
		arguments(v.mounts, b.private),
		[]string{"--json-status-fd", "1", "/bin/sh", "-c", ":"},
	)
	trial := exec.CommandContext(ctx, b.program, args...)
	trial.Dir, trial.Env = "/", []string{}
	out, err := trial.CombinedOutput()
	if ctx.Err() != nil || err == nil && started(out) {
		return ctx.Err()
	}
	said := slices.DeleteFunc(
		strings.Split(strings.TrimSpace(string(out)), "\n"),
		func(line string) bool { return strings.HasPrefix(line, "{") },
	)
	return fmt.Errorf("bubblewrap cannot make a sandbox here (%s); it needs version 0.4 or later and user namespaces: "+
		"on Ubuntu run `sysctl kernel.apparmor_restrict_unprivileged_userns=0`, and start a container with "+
		"`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt "+
		"systempaths=unconfined`", strings.Join(said, "; "))
}

// started reads bubblewrap's status, which has an exit code only if the command itself began to run.
func started(status []byte) bool { return bytes.Contains(status, []byte(`"exit-code"`)) }

// Folders are what one process gets beside the view.
type Folders struct {
	ReadOnly []string
	Writable map[string]string // The host's folders, by their path inside.
}

// Run runs a process in a sandbox of its own. When it returns, every process of that sandbox is gone.
func (b *Bubblewrap) Run(
	ctx context.Context, children *proc.Supervisor, view *View, folders Folders, spec proc.Spec,
) (proc.Exit, error) {
	if len(spec.Args) == 0 {
		return proc.Exit{}, errors.New("the command is empty")
	}
	status, report, err := os.Pipe()
	if err != nil {
		return proc.Exit{}, err
	}
	defer status.Close()
	program := spec.Args[0]
	// The command's environment is set by options, because a variable such as LD_PRELOAD would act on bwrap itself,
	// outside.
	spec.Args, spec.Dir, spec.Env = b.commandLine(view, folders, spec), "/", nil
	spec.Files, spec.Thorough = []*os.File{report}, true
	exit, err := children.Run(ctx, spec)
	report.Close()
	if err != nil || exit.Code != 1 {
		return exit, err
	}
	if text, _ := io.ReadAll(status); started(text) {
		return exit, nil
	}
	complaint := strings.TrimSpace(exit.Output)
	if strings.Contains(complaint, "execvp") && strings.HasSuffix(complaint, "No such file or directory") {
		return proc.Exit{}, fmt.Errorf(
			"%w: the sandbox has no %s, or not the interpreter that it names", exec.ErrNotFound, program,
		)
	}
	return proc.Exit{}, fmt.Errorf("cannot run %s in the sandbox: %s", program, complaint)
}

func (b *Bubblewrap) commandLine(view *View, folders Folders, spec proc.Spec) []string {
	mounts := maps.Clone(view.mounts)
	for _, dir := range folders.ReadOnly {
		mounts[dir] = mount{readOnly, dir}
	}
	for dir, source := range folders.Writable {
		mounts[dir] = mount{writable, source}
	}
	args := slices.Concat(
		[]string{b.program},
		b.options,
		arguments(mounts, b.private),
		[]string{"--json-status-fd", "3", "--chdir", spec.Dir},
	)
	for _, variable := range spec.Env {
		name, value, _ := strings.Cut(variable, "=")
		args = append(args, "--setenv", name, value)
	}
	return append(append(args, "--"), spec.Args...)
}

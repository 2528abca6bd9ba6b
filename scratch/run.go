package scratch

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/proc"
)

// A Command is a process to run in a copy.
type Command struct {
	Args    []string // The program is looked for on the child's PATH.
	Dir     string   // A slash-separated path from Root, or an absolute one in Root or Temp.
	Env     []string // Added to Environ. PWD is set to Dir.
	Stdin   io.Reader
	Timeout time.Duration // Zero means none.
	Memory  int64         // Bytes of resident memory for all its processes together. Zero means no limit.
	Stdout  io.Writer     // If set, it gets all of standard output, and Exit.Output has only standard error.
	Tee     io.Writer     // If set, it gets all of both streams, as they come.

	// Confine lets the process write only to Root, Temp, Store, harmless devices and those of Writable that exist.
	// On recent kernels it also keeps its signals to confined processes. It does nothing where CanConfine fails.
	// A sandbox confines every process, and Writable does not widen it.
	Confine  bool
	Writable []string
}

// An Exit is how a command ended.
type Exit struct {
	Code                  int    // 128 plus the signal, if one killed it.
	Output                string // Both streams, cut to their first and last 32 KB.
	TimedOut, OutOfMemory bool
	Elapsed               time.Duration
}

// Run runs a command in its own process group, which ends with it. The error is the context's, or says
// that the command could not start. It wraps exec.ErrNotFound for a missing program.
func (c *Copy) Run(ctx context.Context, cmd Command) (Exit, error) {
	if c.slot.Lost() {
		return Exit{}, ErrCacheRemoved
	}
	dir := filepath.Join(c.Root, filepath.FromSlash(cmd.Dir))
	if _, ours := fenceAround(filepath.Clean(cmd.Dir), c.Root, c.Temp); ours {
		dir = filepath.Clean(cmd.Dir)
	} else if _, inside := disk.Within(c.Root, dir); !inside {
		return Exit{}, fmt.Errorf(
			"the folder %s is outside the repository; give a path from the repository's root",
			cmd.Dir,
		)
	}
	spec := proc.Spec{Args: cmd.Args, Dir: dir, Env: c.Environ(append([]string{"PWD=" + dir}, cmd.Env...)...),
		Stdin: cmd.Stdin, Stdout: cmd.Stdout, Tee: cmd.Tee, Timeout: cmd.Timeout, Memory: cmd.Memory}
	if c.Sandboxed() {
		exit, err := c.runSandboxed(ctx, spec, cmd.Writable)
		return Exit(exit), err
	}
	if cmd.Confine {
		spec.Writable = append([]string{c.Root, c.Temp, c.Store}, cmd.Writable...)
	}
	exit, err := c.children.Run(ctx, spec)
	return Exit(exit), err
}

// CanConfine returns nil where Command.Confine works, and otherwise the reason.
func CanConfine() error { return proc.CanConfine() }

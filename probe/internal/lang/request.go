package lang

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// ToolLimit ends a process that hangs over work which runs no test.
const ToolLimit = 30 * time.Minute

// A Copy is a scratch copy in a known state.
type Copy struct {
	*scratch.Copy
	Tree    Tree          // What it holds, apart from adaptations and what runs have written.
	Defect  []inject.File // The files of the defect that is in place.
	State   string        // Equal for equal contents. Empty if a build command may have changed anything.
	Env     []string      // What every child needs so that it runs the copy's code.
	Memory  int64         // The limit that requests will have, for a warm process that starts before the first.
	Timeout time.Duration // The user's limit for each run, if any.

	// Kept holds what outlasts the trees that take turns in the copy. Each package has its own type of key.
	Kept Memo[any, any]

	// Tidy takes out what runs have left, and what has been written since its last call. It is set during a run.
	Tidy func(context.Context) error
}

// Getenv returns a variable as a child would see it, given some more of its own.
func (c *Copy) Getenv(name string, more ...string) (value string) {
	for _, variable := range c.Environ(slices.Concat(c.Env, more)...) {
		if found, ok := strings.CutPrefix(variable, name+"="); ok {
			value = found
		}
	}
	return value
}

// Prepended returns the setting of a search path with a folder put in front.
func (c *Copy) Prepended(name, dir string, more ...string) string {
	if rest := c.Getenv(name, more...); rest != "" {
		dir += string(filepath.ListSeparator) + rest
	}
	return name + "=" + dir
}

// Output runs a tool that must succeed, and returns its standard output.
func (c *Copy) Output(ctx context.Context, command scratch.Command) ([]byte, error) {
	var out bytes.Buffer
	command.Stdout = &out
	command.Timeout = ToolLimit
	exit, err := c.Run(ctx, command)
	if err == nil && exit.Code != 0 {
		program := filepath.Base(command.Args[0])
		err = fmt.Errorf("%s exited with %d: %s", program, exit.Code, strings.TrimSpace(exit.Output))
	}
	return out.Bytes(), err
}

// Ensure writes a file of the copy's store, unless it has this content already.
func (c *Copy) Ensure(name string, data []byte) error {
	old, err := c.ReadFile(name)
	if err == nil && bytes.Equal(old, data) {
		return nil
	}
	return c.WriteFile(name, data)
}

// A Request says what to run, and within which limits.
type Request struct {
	Tests   []model.Test // All of one group.
	Company model.Company
	Trace   bool // Report the files that the process opens, where the runner can.
	Env     []string
	Timeout time.Duration // For the tests, not for compiling them.
	Usual   time.Duration // How long they took on clean code, if known. Nothing seems to wait for ever before that.
	Memory  int64

	Confine  bool // Let the tests write only to the copy, their temporary folder, build caches and Writable.
	Writable []string

	Watch // Only an Audit gets one.
}

// A Watch says how an Audit is to run a request.
type Watch struct {
	Switch  model.Candidate // The defect to switch on, if any.
	Plain   bool            // Run the code as the copy has it, with no switch. Checks are still watched.
	Record  bool            // Report what is reached and checked.
	Observe bool            // Report the values at the points.
	Lenient bool            // Let a test go on after a fatal check has failed.
	Careful bool            // Share as little as possible with earlier runs.
	Accuses bool            // A warning may rest on its passing, or on that of a row. So no row is left out.
	Hasty   bool            // It only screens a defect, so a test that seems to wait for ever may be called late at once.
	Work    int64           // Stop each test after so much work, as Trace.Work counts it. Zero is no limit.
}

// Command returns a child process within the request's limits, with the copy's environment.
func (r Request) Command(c *Copy, dir string, args ...string) scratch.Command {
	return scratch.Command{
		Args:     args,
		Dir:      dir,
		Env:      slices.Concat(c.Env, r.Env),
		Timeout:  r.Timeout,
		Memory:   r.Memory,
		Confine:  r.Confine,
		Writable: slices.Clone(r.Writable),
	}
}

// Each returns the events of a run in which every requested test ended alike.
func (r Request) Each(state model.State, output string) (events model.Events) {
	for _, test := range r.Tests {
		events.Cases = append(events.Cases, model.Case{Test: test.Name, State: state, Output: output})
	}
	return events
}

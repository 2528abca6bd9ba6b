package python

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/scratch"
)

// serverRoom is how long a server may take over a request's own limit before it counts as stuck.
const serverRoom = 30 * time.Second

// A forkPoint is how far pytest has come in the process that a run is forked from.
type forkPoint string

const (
	imported   forkPoint = ""           // Nothing of the project has been read.
	configured forkPoint = "configured" // Its settings, plugins and conftest files are loaded.
	collected  forkPoint = "collected"  // So are a test file and all that it imports.
)

// A serverSlot is a place for one server.
type serverSlot struct {
	root     string
	point    forkPoint
	observes bool
}

// A server is a warm Python process that forks for each request.
type server struct {
	*warm.Server
	hosting string // What it stands ready for.
}

// A request is what the Python side is to do.
type request struct {
	Op      string    `json:"op"` // run, list, host or leave.
	Host    forkPoint `json:"host"`
	Dir     string    `json:"dir"`
	Cache   string    `json:"cache"` // Where pytest remembers things between runs. Each run starts without it.
	Args    []string  `json:"args"`
	File    string    `json:"file"`
	Tests   []string  `json:"tests"`
	Company string    `json:"company"`
	Timeout float64   `json:"timeout"`
	Memory  int64     `json:"memory"`
	Trace   bool      `json:"trace"`

	Points  string    `json:"points"` // In an audit, the folder with the points to watch.
	Record  bool      `json:"record"`
	Lenient bool      `json:"lenient"`
	Work    int64     `json:"work"` // Microseconds of processor time.
	Mutant  *switched `json:"mutant"`
}

// A reply says how a request's process ended, or that it stays to host more.
type reply struct {
	scratch.Exit
	Hosting bool
}

// server returns a slot's server, and replaces it first if it was started for another environment or confinement.
func (l *language) server(
	ctx context.Context, c *lang.Copy, req lang.Request, dir string, point forkPoint,
) (*server, error) {
	found, err := l.withPytest(ctx, c, dir)
	if err != nil {
		return nil, err
	}
	command := req.Command(c, ".", found.Path, "-m", "guardprobe_run")
	command.Memory = 0
	if len(req.Env) > 0 { // The guard may have set its own search path.
		command.Env = append(command.Env, c.Prepended("PYTHONPATH", shimHome(c), req.Env...))
	}
	slot := serverSlot{c.Root, point, req.Observe && point != imported}
	key := fmt.Sprintf("%q %q %t %q", command.Args, command.Env, command.Confine, command.Writable)
	stored, _ := l.servers.LoadOrStore(slot, &server{})
	s := stored.(*server)
	if s.Serves(key) {
		return s, nil
	}
	s.Stop()
	s.hosting = ""
	s.Server, err = warm.Start(ctx, c.Copy, command, &reply{})
	if errors.Is(err, warm.ErrLost) {
		err = fmt.Errorf("starting %s: %w\n%s", path.Base(found.Path), err, s.Exit.Output)
	} else if err == nil {
		s.Key = key
	}
	return s, err
}

// ask sends a request and waits for its end. A server that is lost, as when a test kills its parent, is no error.
func (s *server) ask(ctx context.Context, r request) (answer reply, err error) {
	limit := lang.ToolLimit
	if r.Timeout > 0 {
		limit = time.Duration(r.Timeout*float64(time.Second)) + serverRoom
	}
	err = s.Ask(ctx, r, limit, &answer)
	if errors.Is(err, warm.ErrLost) {
		return reply{Exit: scratch.Exit{Code: -1, TimedOut: s.Exit.TimedOut}}, nil
	}
	return answer, err
}

// host takes the server to a fork point in the clean copy, and reports whether it can fork from there.
func (s *server) host(ctx context.Context, r request, point forkPoint) (bool, error) {
	key := fmt.Sprint(r.Dir, r.Args, r.Points)
	if s.hosting == key {
		return true, nil
	}
	if s.hosting != "" {
		s.hosting = ""
		if _, err := s.ask(ctx, request{Op: "leave"}); err != nil {
			return false, err
		}
	}
	answer, err := s.ask(ctx, request{Op: "host", Host: point, Dir: r.Dir, Args: r.Args, Points: r.Points})
	if answer.Hosting {
		s.hosting = key
	}
	return answer.Hosting, err
}

// run returns the record of a request. No earlier record is there when it starts.
func (s *server) run(ctx context.Context, c *lang.Copy, r request) (record, error) {
	events := filepath.Join(shimHome(c), "events")
	if err := c.WriteFile(events, nil); err != nil {
		return record{}, err
	}
	started := time.Now()
	answer, err := s.ask(ctx, r)
	answer.Elapsed = time.Since(started)
	data, _ := c.ReadFile(events) // With no record, no test has a result.
	printed, _ := c.ReadFile(filepath.Join(shimHome(c), "output"))
	answer.Output = strings.ToValidUTF8(string(printed), "")
	return record{answer.Exit, parseEvents(data)}, err
}

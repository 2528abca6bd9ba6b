package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/scratch"
)

// A forkPoint is how far pytest has come in the process that a run is forked from.
type forkPoint string

const (
	imported   forkPoint = ""           // Nothing of the project has been read.
	configured forkPoint = "configured" // Its settings, plugins and conftest files are loaded.
	collected  forkPoint = "collected"  // So are a test file and all that it imports.
)

// A server is a warm Python process that forks for each request.
type server struct {
	*warm.Server
	hosting string // What a fork of it stands ready for, and answers in its place.
}

// server returns the copy's server for a fork point, and replaces it first if it was started within other limits.
func (l *language) server(
	ctx context.Context, c *lang.Copy, req lang.Request, dir string, point forkPoint,
) (*server, error) {
	found, err := l.withPytest(ctx, c, dir)
	if err != nil {
		return nil, err
	}
	command := req.Command(c, ".", found.Path, "-m", "guardprobe_run")
	if len(req.Env) > 0 { // The guard may have set its own search path.
		command.Env = append(command.Env, c.Prepended("PYTHONPATH", shimHome(c), req.Env...))
	}
	key := fmt.Sprintf("%q %q %t %q %d", command.Args, command.Env, command.Confine, command.Writable, command.Memory)
	stored, _ := l.servers.LoadOrStore([...]any{c.Root, point, req.Observe && point != imported}, &server{})
	s := stored.(*server)
	if s.Serves(key) {
		return s, nil
	}
	s.Stop()
	s.hosting = ""
	s.Server, err = warm.Start(ctx, c.Copy, command, new(struct{}))
	if errors.Is(err, warm.ErrLost) {
		err = fmt.Errorf("starting %s: %w\n%s", filepath.Base(found.Path), err, s.Exit.Output)
	} else if err == nil {
		s.Key = key
	}
	return s, err
}

// ask returns the record of a request. A server that is lost, to a limit or to a test that kills it, is no error.
func (s *server) ask(ctx context.Context, c *lang.Copy, r request, limit time.Duration) (record, error) {
	log := filepath.Join(shimHome(c), "events")
	if err := c.WriteFile(log, nil); err != nil {
		return record{}, err
	}
	var reply struct {
		scratch.Exit
		Hosting bool
	}
	r.Temp = filepath.Join(c.Temp, "pytest")
	started := time.Now()
	err := s.Ask(ctx, r, cmp.Or(limit, lang.ToolLimit), &reply)
	if errors.Is(err, warm.ErrLost) {
		reply.Exit, err = s.Exit, nil
	}
	if !reply.Hosting {
		s.hosting = ""
	}
	reply.Elapsed, reply.Output = time.Since(started), s.Printed()
	data, _ := c.ReadFile(log) // With no log, no test has a result.
	return readRecord(data, reply.Exit), err
}

// host takes the server to a fork point in the clean copy, and reports whether it can fork from there.
func (s *server) host(ctx context.Context, c *lang.Copy, r request, key string) (ok bool, err error) {
	if s.hosting != key && s.hosting != "" {
		_, err = s.ask(ctx, c, request{Op: "leave"}, 0)
	}
	if s.hosting == "" && err == nil {
		s.hosting = key // It stays only if the reply is the host's.
		_, err = s.ask(ctx, c, r, 0)
	}
	return s.hosting == key, err
}

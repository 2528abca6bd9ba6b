package warm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/guardprobe/guardprobe/scratch"
)

// A Slot is a place for one server at a time. The zero Slot is empty.
type Slot struct {
	Ready string // What the server has loaded since it started, in its owner's words.

	server *Server
	folder os.FileInfo // Where OpenInPlace last found the working folder.
}

// Open starts a server, unless the one that is there has the same command and limits, and the same key.
func (s *Slot) Open(ctx context.Context, c *scratch.Copy, command scratch.Command, key string) (err error) {
	key += keyOf(command)
	if s.server.Serves(key) {
		return nil
	}
	s.server.Stop()
	s.Ready = ""
	s.server, err = Start(ctx, c, command, new(struct{}))
	if errors.Is(err, ErrLost) {
		return fmt.Errorf("starting %s: %w\n%s", filepath.Base(command.Args[0]), err, s.server.Exit.Output)
	}
	if err == nil {
		s.server.Key = key
	}
	return err
}

// keyOf is equal for commands that start the same process within the same limits.
func keyOf(c scratch.Command) string {
	return fmt.Sprintf("%q %q %q %t %q %d", c.Args, c.Dir, c.Env, c.Confine, c.Writable, c.Memory)
}

// OpenInPlace is Open, for a server that cannot go on once a reset of the copy has replaced its working folder.
func (s *Slot) OpenInPlace(ctx context.Context, c *scratch.Copy, command scratch.Command, key string) error {
	folder, err := os.Stat(filepath.Join(c.Root, command.Dir))
	if err != nil {
		return err
	}
	if !os.SameFile(s.folder, folder) {
		s.Stop()
	}
	s.folder = folder
	return s.Open(ctx, c, command, key)
}

// Ask sends a request to the open server, and returns how long it took and what was printed. A server that is lost, to
// a limit or to a test that kills it, is no error: the exit is then its own, and the reply stays as it was.
func (s *Slot) Ask(ctx context.Context, request any, limit time.Duration, reply any) (exit scratch.Exit, err error) {
	started := time.Now()
	err = s.server.Ask(ctx, request, limit, reply)
	if errors.Is(err, ErrLost) {
		exit, err = s.server.Exit, nil
	}
	exit.Elapsed = time.Since(started)
	exit.Output = s.server.Printed() + exit.Output
	return exit, err
}

// Stop ends the slot's server, if it has one, so that the next Open starts another.
func (s *Slot) Stop() { s.server.Stop() }

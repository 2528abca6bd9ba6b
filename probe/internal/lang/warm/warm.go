// Package warm keeps a runner's process alive between runs. It takes one JSON request a line on its standard input,
// and answers each on its standard output with a line that starts with Mark.
package warm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/conc"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/scratch"
)

// Mark tells a reply from whatever else the tests print.
const Mark = "guardprobe-reply "

// startLimit is for a runner to load its settings and run the project's global set-up.
const startLimit = 10 * time.Minute

// ErrLost says that a server has ended, or was stopped because it did not answer in time. Its Exit says which.
var ErrLost = errors.New("the runner's process has ended")

// A Server is a warm process in one copy. It takes one request at a time.
type Server struct {
	Key  string       // What it was started for, in its owner's words.
	Exit scratch.Exit // Set once it is lost.

	failure error // Why it could not be run, once it is lost.
	input   *os.File
	replies replies
	cancel  context.CancelFunc
	ended   chan struct{}
	running conc.WaitGroup
}

// Start starts a server, which lives until Stop or the end of the copy, and reads its first reply into greeting.
func Start(ctx context.Context, c *scratch.Copy, command scratch.Command, greeting any) (*Server, error) {
	s, err := launch(ctx, c, command, Mark)
	if err != nil {
		return nil, err
	}
	return s, s.await(ctx, startLimit, greeting)
}

// launch starts a server whose replies begin with a mark.
func launch(ctx context.Context, c *scratch.Copy, command scratch.Command, mark string) (*Server, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{input: writer, cancel: cancel, ended: make(chan struct{})}
	s.replies.mark = mark
	s.replies.lines = make(chan []byte, 1)
	command.Stdin, command.Stdout, command.Timeout = reader, &s.replies, 0
	s.running.Go(func() {
		defer close(s.ended)
		defer writer.Close()
		defer reader.Close()
		exit, err := c.Run(life, command)
		if err != nil && life.Err() == nil {
			exit.Output += err.Error()
			s.failure = err
		}
		s.Exit = exit
	})
	return s, nil
}

// Serves reports whether the server, which may be nil, can take a request of this kind.
func (s *Server) Serves(key string) bool {
	if s == nil {
		return false
	}
	select {
	case <-s.ended:
		return false
	default:
		return s.Key == key
	}
}

// Stop ends the server, which may be nil, and all that it started.
func (s *Server) Stop() {
	if s != nil {
		s.cancel()
		s.running.Wait()
	}
}

// Ask sends a request and waits for its reply. After an error the server is stopped.
func (s *Server) Ask(ctx context.Context, request any, limit time.Duration, reply any) error {
	line, err := json.Marshal(request)
	if err != nil {
		return err
	}
	// A server that has gone, or does not read, shows in the wait. Its end closes the pipe, which ends the write.
	s.running.Go(func() { _, _ = s.input.Write(append(line, '\n')) })
	return s.await(ctx, limit, reply)
}

func (s *Server) await(ctx context.Context, limit time.Duration, reply any) error {
	started := time.Now()
	timer := time.NewTimer(limit)
	defer timer.Stop()
	late := false
	select {
	case line := <-s.replies.lines:
		return json.Unmarshal(line, reply)
	case <-timer.C:
		late = true
	case <-s.ended:
	case <-ctx.Done():
	}
	s.Stop()
	s.Exit.TimedOut, s.Exit.Elapsed = late, time.Since(started)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return ErrLost
}

// Printed returns what the server has written to its standard output since the last call, apart from replies.
func (s *Server) Printed() string {
	s.replies.mu.Lock()
	defer s.replies.mu.Unlock()
	text := s.replies.printed.String()
	s.replies.printed = lang.Excerpt{}
	return strings.ToValidUTF8(strings.TrimSuffix(text, "\n"), "")
}

// replies picks the marked lines out of a server's standard output.
type replies struct {
	mark    string
	lines   chan []byte
	line    []byte
	foreign bool // The present line is no reply.

	mu      sync.Mutex
	printed lang.Excerpt // The lines that are no replies.
}

func (r *replies) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for part := range bytes.Lines(data) {
		r.line = append(r.line, part...)
		n := min(len(r.line), len(r.mark))
		r.foreign = r.foreign || string(r.line[:n]) != r.mark[:n]
		if r.foreign {
			r.printed.Add(r.line)
			r.line = r.line[:0]
		}
		if part[len(part)-1] != '\n' {
			continue
		}
		if !r.foreign {
			select {
			case r.lines <- r.line[len(r.mark):]:
			default: // Nobody asked for it.
			}
		}
		r.line, r.foreign = nil, false
	}
	return len(data), nil
}

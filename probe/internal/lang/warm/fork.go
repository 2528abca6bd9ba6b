package warm

import (
	"cmp"
	"context"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/scratch"
)

// A Forker is a server that meets each request in a fork of itself. The fork writes what it has to tell to a log, and
// the server replies with its exit code. The server kills a fork that passes its limit, and so outlives it.
//
// A fork may instead become a host. It then does work that many requests share, such as loading a file of tests, and
// answers in the server's place with forks of its own, until it gets the request {"Op": "leave"}.
type Forker struct {
	slot Slot // It is Ready with the key of its host, if it has one.
	copy *scratch.Copy
	log  string
}

// Forkers keeps one Forker for each copy and use. The zero value is ready to use.
type Forkers struct {
	all lang.Memo[[2]string, *Forker]
}

// Open returns a copy's Forker for one use, started by this command. Its forks write to the file named log.
func (f *Forkers) Open(ctx context.Context, c *lang.Copy, use string, cmd scratch.Command, log string) (*Forker, error) {
	forker := f.all.Value([2]string{c.Root, use}, func() *Forker { return &Forker{} })
	forker.copy, forker.log = c.Copy, log
	return forker, forker.slot.Open(ctx, c.Copy, cmd, "")
}

// grace is the time that a server has to end a late fork, before it is stopped itself.
const grace = 2 * time.Second

// Meet returns the log of a request's fork, and how that ended. A zero limit is that of a tool.
func (f *Forker) Meet(ctx context.Context, request any, limit time.Duration) ([]byte, scratch.Exit, error) {
	if err := f.copy.WriteFile(f.log, nil); err != nil {
		return nil, scratch.Exit{}, err
	}
	var reply struct {
		Code          int
		Hosting, Late bool
	}
	order := map[string]any{"Request": request, "Seconds": limit.Seconds()}
	exit, err := f.slot.Ask(ctx, order, cmp.Or(limit, lang.ToolLimit)+grace, &reply)
	exit.Code = cmp.Or(reply.Code, exit.Code)
	exit.TimedOut = exit.TimedOut || reply.Late
	if !reply.Hosting {
		f.slot.Ready = ""
	}
	log, _ := f.copy.ReadFile(f.log) // With no log, no test has a result.
	return log, exit, err
}

// Hosts reports whether the host with a key answers.
func (f *Forker) Hosts(key string) bool { return f.slot.Ready == key }

// Host meets a request to start the host with a key, in place of any other. That fork may decline.
func (f *Forker) Host(ctx context.Context, key string, request any) ([]byte, scratch.Exit, error) {
	if f.slot.Ready != "" {
		if _, _, err := f.Meet(ctx, map[string]string{"Op": "leave"}, 0); err != nil {
			return nil, scratch.Exit{}, err
		}
	}
	f.slot.Ready = key
	return f.Meet(ctx, request, 0)
}

package warm

import (
	"cmp"
	"context"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/scratch"
)

// A Forker is a server that meets each request in a fork of itself. The fork writes what it has to tell to a log, and
// the server replies with its exit code.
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

// Meet returns the log of a request's fork, and how that ended. A zero limit is that of a tool.
func (f *Forker) Meet(ctx context.Context, request any, limit time.Duration) ([]byte, scratch.Exit, error) {
	if err := f.copy.WriteFile(f.log, nil); err != nil {
		return nil, scratch.Exit{}, err
	}
	var reply struct {
		Code    int
		Hosting bool
	}
	exit, err := f.slot.Ask(ctx, request, cmp.Or(limit, lang.ToolLimit), &reply)
	exit.Code = cmp.Or(reply.Code, exit.Code)
	if !reply.Hosting {
		f.slot.Ready = ""
	}
	log, _ := f.copy.ReadFile(f.log) // With no log, no test has a result.
	return log, exit, err
}

// Host makes sure that the host with a key answers. If none does, the request is to start one. It reports false if
// that fork declined.
func (f *Forker) Host(ctx context.Context, key string, request any) (hosting bool, err error) {
	if f.slot.Ready != key && f.slot.Ready != "" {
		_, _, err = f.Meet(ctx, map[string]string{"Op": "leave"}, 0)
	}
	if err == nil && f.slot.Ready == "" {
		f.slot.Ready = key
		_, _, err = f.Meet(ctx, request, 0)
	}
	return err == nil && f.slot.Ready == key, err
}

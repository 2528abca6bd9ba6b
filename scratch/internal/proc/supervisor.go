//go:build unix

package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// firstPoll is when memory is first measured. Most runs have ended by then, and cost nothing.
	firstPoll = 40 * time.Millisecond
	// longRun is the length of run beside which a search for detached children costs next to nothing.
	longRun = 250 * time.Millisecond
)

var errClosed = errors.New("the scratch copy is closed")

// A Supervisor runs processes. Its methods are safe for concurrent use.
type Supervisor struct {
	tag      string // The start of a variable that every descendant inherits. The run's number completes it.
	runs     atomic.Int64
	null     *os.File
	watchdog *watchdog
	starters starters

	closing context.Context
	close   context.CancelFunc
	running sync.RWMutex // Each run holds a read lock.
}

// NewSupervisor starts a supervisor and its watchdog.
func NewSupervisor() (*Supervisor, error) {
	// The id is in the name, so that a guardprobe under test adds its tag to ours instead of replacing it.
	name := "GUARDPROBE_RUN_" + rand.Text()[:12]
	s := &Supervisor{tag: name + "="}
	var err error
	if s.null, err = os.Open(os.DevNull); err != nil {
		return nil, err
	}
	if s.watchdog, err = startWatchdog(name); err != nil {
		return nil, errors.Join(err, s.null.Close())
	}
	s.closing, s.close = context.WithCancel(context.Background())
	return s, nil
}

// Close ends every process that is left. It must be called once.
func (s *Supervisor) Close() error {
	s.close()
	s.running.Lock()
	defer s.running.Unlock()
	if s.runs.Load() > 0 {
		sweep(quarry{tag: s.tag})
	}
	s.starters.stop()
	return errors.Join(s.watchdog.dismiss(), s.null.Close())
}

// Run runs a process to its end, and then ends whatever it left behind.
func (s *Supervisor) Run(ctx context.Context, spec Spec) (Exit, error) {
	s.running.RLock()
	defer s.running.RUnlock()
	if err := s.interrupted(ctx); err != nil {
		return Exit{}, err
	}
	tag := s.tag + strconv.FormatInt(s.runs.Add(1), 10) + "."
	pipes, err := newStreams(spec, s.null)
	if err != nil {
		return Exit{}, err
	}
	defer pipes.close()
	starter, err := s.starters.get(spec.Writable)
	if err != nil {
		return Exit{}, err
	}
	defer s.starters.put()
	began := time.Now()
	process, err := starter.start(spec, append(spec.Env, tag), append(pipes.child[:], spec.Files...))
	if err != nil {
		return Exit{}, err
	}
	defer s.watchdog.forget(s.watchdog.watch(process.Pid))
	pipes.pump(spec)
	r := &run{quarry: quarry{group: process.Pid, tag: tag}}
	exit, err := s.wait(ctx, r, process, spec)
	exit.Elapsed = time.Since(began)
	_ = syscall.Kill(-r.group, syscall.SIGKILL) // Usually nobody is left.
	if spec.Thorough && syscall.Kill(-r.group, 0) == nil {
		sweep(quarry{group: r.group, tag: tag})
	}
	r.group = 0
	if !pipes.ended(10*time.Millisecond) || r.stopped || exit.Elapsed > longRun {
		r.pipes = pipes.names()
		sweep(r.quarry)
	}
	exit.Output = pipes.finish()
	if err == nil {
		err = s.interrupted(ctx)
	}
	return exit, err
}

func (s *Supervisor) interrupted(ctx context.Context) error {
	if ctx.Err() == nil && s.closing.Err() != nil {
		return errClosed
	}
	return ctx.Err()
}

// A run is a process that timers may want to stop.
type run struct {
	quarry
	mu             sync.Mutex
	stopped, ended bool
	exit           Exit
}

// stop kills the run and sets the flag, unless it is over already.
func (r *run) stop(flag *bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped || r.ended {
		return
	}
	r.stopped = true
	if flag != nil {
		*flag = true
	}
	// The group is frozen first: while parents live, children that left the group can still be traced to them.
	_ = syscall.Kill(-r.group, syscall.SIGSTOP)
	sweep(r.quarry)
	_ = syscall.Kill(-r.group, syscall.SIGKILL)
}

func (s *Supervisor) wait(ctx context.Context, r *run, process *os.Process, spec Spec) (Exit, error) {
	cancel := func() { r.stop(nil) }
	defer context.AfterFunc(ctx, cancel)()
	defer context.AfterFunc(s.closing, cancel)()
	if spec.Timeout > 0 {
		defer time.AfterFunc(spec.Timeout, func() { r.stop(&r.exit.TimedOut) }).Stop()
	}
	if spec.Memory > 0 {
		group := r.group
		defer time.AfterFunc(firstPoll, func() { r.limitMemory(group, spec.Memory) }).Stop()
	}
	state, err := process.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	if err != nil {
		return r.exit, err
	}
	status := state.Sys().(syscall.WaitStatus)
	if !status.Signaled() {
		return Exit{Code: status.ExitStatus()}, nil // It ended by itself, even if a limit was reached at that moment.
	}
	r.exit.Code = 128 + int(status.Signal())
	return r.exit, nil
}

// limitMemory polls until the run ends, and spends at most a twentieth of the time on it. It looks less often as the
// run grows old, since a warm server idles for most of its life.
func (r *run) limitMemory(group int, limit int64) {
	memory := meter{group: group}
	for started := time.Now(); ; {
		r.mu.Lock()
		over := r.ended || r.stopped
		r.mu.Unlock()
		if over {
			return
		}
		began := time.Now()
		// Between fork and exec a child shows its parent's memory as its own, so one reading is not enough.
		if memory.resident() > limit {
			time.Sleep(2 * time.Millisecond)
			if memory.resident() > limit {
				r.stop(&r.exit.OutOfMemory)
			}
		}
		time.Sleep(min(max(firstPoll, 20*time.Since(began), time.Since(started)/20), longRun))
	}
}

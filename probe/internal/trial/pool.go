// Package trial runs tests on clean and on defective code, and writes down what it saw. It is the only code that runs
// a defect, and it gives no verdict.
//
// A Pool owns the scratch copies. A Project is one tree that counts as clean. A Worker is a copy that holds a project.
package trial

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Limits bound the work.
type Limits struct {
	Jobs     int           // How many copies work at once.
	Repeat   int           // How often a guard runs under each defect. Zero is as often as a proof needs.
	Timeout  time.Duration // For every run. Zero scales the limit from the clean run.
	Memory   int64
	Writable []string // Folders outside the copy that a confined run may write to.
}

// A Pool owns the scratch copies of one repository, and lends them out as workers.
type Pool struct {
	Limits
	newDisk func(context.Context) (Disk, error)

	quiet      sync.RWMutex // Held for writing by a run that must have the machine to itself.
	running    atomic.Int64
	started    atomic.Int64 // How many runs have begun.
	unconfined atomic.Int64 // How many starts and ends of runs without confinement there have been.

	projects atomic.Int64
	defects  sync.Map // Those that have been run.

	mu      sync.Mutex
	workers []*Worker
}

// NewPool returns a pool that makes copies as they are needed.
func NewPool(limits Limits, newDisk func(context.Context) (Disk, error)) *Pool {
	return &Pool{Limits: limits, newDisk: newDisk}
}

// Totals returns how many runs were made, and of how many distinct defects.
func (p *Pool) Totals() (runs, defects int) {
	for range p.defects.Range {
		defects++
	}
	return int(p.started.Load()), defects
}

// count notes that a defect was run.
func (p *Pool) count(d model.Defect) {
	if d.Generated() {
		p.defects.Store(model.Candidate{Mutant: d.Candidate.Mutant, Payload: d.Candidate.Payload}, nil)
	} else {
		p.defects.Store(sha256.Sum256(fmt.Append(nil, d.Edits)), nil)
	}
}

// Close ends every child process and unlocks the copies.
func (p *Pool) Close() error {
	var errs []error
	for _, w := range p.workers {
		errs = append(errs, w.disk.Close())
	}
	return errors.Join(errs...)
}

// borrow prefers the oldest copy, whose build caches are the warmest.
func (p *Pool) borrow(ctx context.Context) (*Worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.workers {
		if !w.busy {
			w.busy = true
			return w, nil
		}
	}
	disk, err := p.newDisk(ctx)
	if err != nil {
		return nil, err
	}
	w := &Worker{disk: disk, busy: true}
	w.Copy.Copy, w.Copy.Memory = disk.Scratch(), p.Memory
	w.Copy.Timeout = p.Timeout
	p.workers = append(p.workers, w)
	return w, nil
}

func (p *Pool) giveBack(w *Worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.busy = false
}

// admit waits until a run may begin. A run that is to be alone waits for the end of all others, and keeps new ones out.
// The function that it returns ends the run, and reports whether another went on beside it.
func (p *Pool) admit(alone bool) (end func() (crowded bool)) {
	lock := p.quiet.RLocker()
	if alone {
		lock = &p.quiet
	}
	lock.Lock()
	number := p.started.Add(1)
	others := p.running.Add(1) - 1
	return func() bool {
		defer lock.Unlock()
		p.running.Add(-1)
		return others > 0 || p.started.Load() != number
	}
}

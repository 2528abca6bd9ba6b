// Package trial is the one loop that every command shares: clean, defect, defect, clean.
package trial

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/conc/pool"

	"github.com/guardprobe/guardprobe/scratch"
)

// Limits bound the work.
type Limits struct {
	Jobs    int           // How many copies work at once.
	Repeat  int           // How often a guard runs under each defect.
	Timeout time.Duration // For every run. Zero scales the limit from the clean run.
	Memory  int64

	Writable []string // Folders outside the copy that a confined run may write to.
}

// A Site owns the scratch copies of one repository, and lends them to labs.
type Site struct {
	repo   *scratch.Repo
	limits Limits

	quiet   sync.RWMutex // Held for writing by a run that must have the machine to itself.
	runs    atomic.Int64
	labs    atomic.Int64
	defects sync.Map

	mu   sync.Mutex
	idle []*Bench
	all  []*Bench
}

// NewSite returns a site that makes copies as they are needed.
func NewSite(repo *scratch.Repo, limits Limits) *Site {
	return &Site{repo: repo, limits: limits}
}

// AllowWrite names the folders outside the copy that confined runs may write to.
func (s *Site) AllowWrite(dirs []string) { s.limits.Writable = dirs }

// Totals returns how many runs were made, and of how many distinct defects.
func (s *Site) Totals() (runs, defects int) {
	for range s.defects.Range {
		defects++
	}
	return int(s.runs.Load()), defects
}

// count notes that a defect was run.
func (s *Site) count(d Defect) {
	if d.Mutant != nil {
		s.defects.Store([2]any{d.Mutant, d.Payload}, nil)
	} else {
		s.defects.Store(sha256.Sum256(fmt.Append(nil, d.Edits)), nil)
	}
}

// Jobs returns how many copies work at once.
func (l *Lab) Jobs() int { return l.site.limits.Jobs }

// Close ends every child process and unlocks the copies.
func (s *Site) Close() error {
	var errs []error
	for _, b := range s.all {
		errs = append(errs, b.Stage.Close())
	}
	return errors.Join(errs...)
}

// borrow prefers the oldest copy, whose build caches are the warmest.
func (s *Site) borrow(ctx context.Context) (*Bench, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.all {
		if i := slices.Index(s.idle, b); i >= 0 {
			s.idle = slices.Delete(s.idle, i, i+1)
			return b, nil
		}
	}
	scratchCopy, err := s.repo.NewCopy(ctx)
	if err != nil {
		return nil, err
	}
	b := &Bench{}
	b.Stage.Copy = scratchCopy
	s.all = append(s.all, b)
	return b, nil
}

func (s *Site) giveBack(b *Bench) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, b)
}

// With lends a bench that holds the lab's clean tree.
func (l *Lab) With(ctx context.Context, work func(*Bench) error) error {
	b, err := l.site.borrow(ctx)
	if err != nil {
		return err
	}
	defer l.site.giveBack(b)
	if b.lab != l {
		b.lab, b.used = l, true
	}
	if err := b.Reset(ctx); err != nil {
		return err
	}
	return work(b)
}

// Each does n pieces of work in order, as many at once as there are jobs. The first error ends the rest.
func (l *Lab) Each(ctx context.Context, n int, work func(ctx context.Context, b *Bench, i int) error) error {
	workers := pool.New().WithMaxGoroutines(l.site.limits.Jobs).WithContext(ctx).WithCancelOnError().WithFirstError()
	for i := range n {
		workers.Go(func(ctx context.Context) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return l.With(ctx, func(b *Bench) error { return work(ctx, b, i) })
		})
	}
	return workers.Wait()
}

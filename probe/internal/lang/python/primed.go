package python

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Fewer modules than this take less time to import in each run than one more host takes to start.
const fewestLate = 50

// A priming lets a test run in a host that already has the modules which the test imports only as it runs.
type priming struct {
	start   request
	modules []string

	failed  sync.Map    // The failures that runs with all imports in their order have had, by their places.
	differs atomic.Bool // Some run there has ended otherwise than such a run did.
}

// notePriming remembers what a baseline imported in a fork of a host. Importing a module of the project may do harm
// where the test has not mocked something first, so only those count that collecting the suite imports too.
func (a *audit) notePriming(req lang.Request, start request, rec record) {
	if !req.Record || req.Switch.Mutant != nil || len(req.Tests) > 1 || rec.ending().red {
		return
	}
	known, _ := a.collected.Load(start.Dir)
	collected, _ := known.([]string)
	own := lang.Where(rec.LateOwn, func(module string) bool { return slices.Contains(collected, module) })
	slices.Reverse(own) // Modules that import each other load only from the outermost.
	if modules := slices.Concat(rec.LateLibraries, own); len(modules) >= fewestLate {
		start.Primed = true
		a.primings.Store(cleanStandInFor(req), &priming{start: start, modules: modules})
	}
}

func (a *audit) primingOf(req lang.Request) *priming {
	known, _ := a.primings.Load(cleanStandInFor(req))
	p, _ := known.(*priming)
	return p
}

// runPrimed saves a test its imports. A module may act otherwise if it is loaded out of its turn. So the test must be
// green there on clean code, and under a defect it must end as it did with all imports in their order. A quick
// screening of a new defect stands only if no check fails in it that has not failed in such a run.
func (a *audit) runPrimed(ctx context.Context, c *lang.Copy, req lang.Request, r request) (record, bool, error) {
	p := a.primingOf(req)
	if p == nil || p.differs.Load() || req.Careful || req.Accuses || req.Record || req.Observe || req.Trace {
		return record{}, false, nil
	}
	r.Libraries = p.modules
	if may, err := a.mayStandIn(ctx, c, req, r, p.start); !may || err != nil {
		return record{}, false, err
	}
	rec, done, err := a.runFrom(ctx, c, req, r, p.start)
	rec.outOfTurn = true
	inOrder, isKnown := a.endings.Load(standInFor(req))
	isClean := req.Switch.Mutant == nil
	if done && (isClean && !rec.passed() || isKnown && inOrder != rec.ending()) {
		p.differs.Store(true) // The run stands: a second try would favour a test that is red at random.
	}
	isNew := func(failure model.Failure) bool {
		_, hasFailed := p.failed.Load(fmt.Sprint(failure.Frames))
		return !hasFailed
	}
	return rec, done && (isClean || isKnown || !slices.ContainsFunc(rec.Failures, isNew)), err
}

// noteFailures remembers those of a run that had all imports in their order.
func (p *priming) noteFailures(rec record) {
	for _, failure := range rec.Failures {
		p.failed.Store(fmt.Sprint(failure.Frames), nil)
	}
}

// passed reports whether a run was green, and not by skipping its tests.
func (r record) passed() bool {
	for _, cases := range r.Cases {
		if slices.ContainsFunc(cases, func(c model.Case) bool { return c.State == model.Passed }) {
			return !r.ending().red
		}
	}
	return false
}

package python

import (
	"context"
	"slices"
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

	alike   atomic.Bool // A check has fired there just as it did with all imports in their order.
	differs atomic.Bool // Some run has ended otherwise.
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

// runPrimed saves a test its imports. A module may act otherwise if it is loaded out of its turn. So the test must be
// green there on clean code, a run that is part of a proof must end as one did that had all imports in their order,
// and the first that does not is the last.
func (a *audit) runPrimed(ctx context.Context, c *lang.Copy, req lang.Request, r request) (record, bool, error) {
	known, ok := a.primings.Load(cleanStandInFor(req))
	if !ok || req.Careful || req.Record || req.Observe || req.Trace {
		return record{}, false, nil
	}
	p := known.(*priming)
	inOrder, isKnown := a.endings.Load(standInFor(req))
	isClean := req.Switch.Mutant == nil
	if p.differs.Load() || !isClean && !req.Hasty && !isKnown {
		return record{}, false, nil
	}
	r.Libraries = p.modules
	if agrees, err := a.agreesOnClean(ctx, c, req, r, p.start); !agrees || err != nil {
		return record{}, false, err
	}
	rec, done, err := a.runFrom(ctx, c, req, r, p.start)
	rec.outOfTurn = true
	switch {
	case !done:
		return rec, false, err
	case isClean:
		done = rec.passed()
	case isKnown:
		done = inOrder == rec.ending()
		p.alike.CompareAndSwap(false, done && rec.ending().fired)
	default:
		return rec, !rec.ending().fired || req.Lenient && p.alike.Load(), err
	}
	p.differs.CompareAndSwap(false, !done)
	return rec, done, err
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

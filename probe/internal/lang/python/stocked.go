package python

import (
	"context"
	"fmt"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A standIn names some tests under a defect, or on clean code, for which a stocked or a primed host may stand in.
type standIn struct {
	tests string
	model.Candidate
}

func standInFor(req lang.Request) standIn {
	key := standIn{tests: fmt.Sprint(req.Company), Candidate: req.Switch}
	for _, test := range req.Tests {
		key.tests += " " + test.ID()
	}
	return key
}

func cleanStandInFor(req lang.Request) standIn { return standIn{tests: standInFor(req).tests} }

// An ending sums up how a run went.
type ending struct {
	red, fired bool
}

func (r record) ending() ending {
	return ending{red: !r.Done || r.exit.Code != 0, fired: len(r.Failures) > 0}
}

// runStocked runs a defect that takes an import of the project, and saves the import of its libraries. A library may
// act otherwise if it is loaded out of its turn. So the tests must be green there on clean code, and the run must
// either be a quick screening in which no check fired, or end as one did that had all imports in their order.
func (a *audit) runStocked(
	ctx context.Context, c *lang.Copy, req lang.Request, r, start request,
) (rec record, done bool, err error) {
	if start.Libraries == nil || req.Switch.Mutant == nil || req.Careful || req.Accuses {
		return rec, false, nil
	}
	if may, err := a.mayStandIn(ctx, c, req, r, start); !may || err != nil {
		return rec, false, err
	}
	rec, done, err = a.runFrom(ctx, c, req, r, start)
	rec.outOfTurn = true
	_, isKnown := a.endings.Load(standInFor(req))
	return rec, done && (isKnown || !rec.ending().fired), err
}

// mayStandIn reports whether a request may be met in a host that loads modules out of their turn. Its tests must be
// green there on clean code, and end under a defect as they were seen to in order. Only a quick screening may go there
// without that. The runs that show it count for nothing else, so that no run of a proof gets a second try.
func (a *audit) mayStandIn(ctx context.Context, c *lang.Copy, req lang.Request, r, start request) (bool, error) {
	inOrder, isKnown := a.endings.Load(standInFor(req))
	if req.Switch.Mutant != nil && !isKnown && !req.Hasty {
		return false, nil
	}
	clean, cleanly := req, r
	clean.Switch, cleanly.Switch = model.Candidate{}, nil
	agrees, err := a.agrees.Get(agreement{a.keyOf(start), standInFor(clean)}, func() (bool, error) {
		rec, done, err := a.runFrom(ctx, c, clean, cleanly, start)
		return done && rec.passed(), err
	})
	if !agrees || !isKnown || err != nil {
		return agrees, err
	}
	return a.agrees.Get(agreement{a.keyOf(start), standInFor(req)}, func() (bool, error) {
		rec, done, err := a.runFrom(ctx, c, req, r, start)
		return done && rec.ending() == inOrder, err
	})
}

// An agreement is that of one host with runs in order.
type agreement struct {
	host string
	standIn
}

// noteEnding remembers how a red run ended that had all imports in their order.
func (a *audit) noteEnding(req lang.Request, rec record) {
	if req.Switch.Mutant == nil || rec.outOfTurn || !rec.ending().red {
		return
	}
	a.endings.Store(standInFor(req), rec.ending())
	if p := a.primingOf(req); p != nil {
		p.noteFailures(rec)
	}
}

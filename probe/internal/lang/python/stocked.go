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
	inOrder, known := a.endings.Load(standInFor(req))
	if start.Libraries == nil || req.Switch.Mutant == nil || req.Careful || !req.Hasty && !known {
		return rec, false, nil
	}
	if agrees, err := a.agreesOnClean(ctx, c, req, r, start); !agrees || err != nil {
		return rec, false, err
	}
	rec, done, err = a.runFrom(ctx, c, req, r, start)
	rec.outOfTurn = true
	return rec, done && (known && inOrder == rec.ending() || req.Hasty && !rec.ending().fired), err
}

// agreesOnClean reports whether some tests are green on clean code in a host that loads modules out of their turn.
func (a *audit) agreesOnClean(ctx context.Context, c *lang.Copy, req lang.Request, r, start request) (bool, error) {
	req.Switch, r.Switch = model.Candidate{}, nil
	return a.agrees.Get(a.keyOf(start)+standInFor(req).tests, func() (bool, error) {
		rec, done, err := a.runFrom(ctx, c, req, r, start)
		return done && rec.passed(), err
	})
}

// noteEnding remembers how a red run ended that had all imports in their order.
func (a *audit) noteEnding(req lang.Request, rec record) {
	if req.Switch.Mutant != nil && !rec.outOfTurn && rec.ending().red {
		a.endings.Store(standInFor(req), rec.ending())
	}
}

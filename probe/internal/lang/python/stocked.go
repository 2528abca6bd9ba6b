package python

import (
	"context"
	"fmt"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A standIn names some tests under a defect, or on clean code, for which a stocked host may stand in.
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
	clean, cleanly := req, r
	clean.Switch, cleanly.Switch = model.Candidate{}, nil
	agrees, err := a.agrees.Get(standInFor(clean), func() (bool, error) {
		rec, done, err := a.runFrom(ctx, c, clean, cleanly, start)
		return done && !rec.ending().red && len(rec.Cases) > 0, err
	})
	if !agrees || err != nil {
		return rec, false, err
	}
	rec, done, err = a.runFrom(ctx, c, req, r, start)
	rec.stocked = true
	return rec, done && (known && inOrder == rec.ending() || req.Hasty && !rec.ending().fired), err
}

// noteEnding remembers how a red run ended that had all imports in their order.
func (a *audit) noteEnding(req lang.Request, rec record) {
	if req.Switch.Mutant != nil && !rec.stocked && rec.ending().red {
		a.endings.Store(standInFor(req), rec.ending())
	}
}

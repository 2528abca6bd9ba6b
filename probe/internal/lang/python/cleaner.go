package python

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// checkCleaner repeats a baseline that was forked from a host with a hook for the end of the session, without a host.
// If that goes otherwise, the hook may have undone what the test needs, and no such host is used again.
func (a *audit) checkCleaner(
	ctx context.Context, c *lang.Copy, req lang.Request, r request, doubted host, forked record,
) (record, error) {
	if err := errors.Join(c.Tidy(ctx), c.Tidy(ctx)); err != nil { // Only the second knows that something has run.
		return forked, err
	}
	r.Points = a.watched
	alone, err := a.execute(ctx, c, req, r)
	if err != nil || a.course(alone) == a.course(forked) {
		return forked, err
	}
	a.spoiled.Store(r.Dir, nil)
	a.Note(startUpNote, doubted.cleaner)
	return alone, nil
}

// course spells how a run's rows ended, and which checks it came to.
func (a *audit) course(rec record) string {
	course := fmt.Sprint(rec.ending(), slices.Sorted(maps.Keys(rec.Lines().Checked(a.points))))
	for _, row := range slices.Sorted(maps.Keys(rec.Cases)) {
		for _, c := range rec.Cases[row] {
			course += " " + string(c.State)
		}
	}
	return course
}

// mayHost reports whether a fork point has not been given up.
func (a *audit) mayHost(start request) bool {
	h := a.hostAt(start)
	_, isSpoiled := a.spoiled.Load(start.Dir)
	return !h.declined && (h.cleaner == "" || !isSpoiled)
}

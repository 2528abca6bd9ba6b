package trial

import (
	"context"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/report"
)

// resetShare keeps the resets between screenings to about one part in so many of the time.
const resetShare = 30

// Screen runs some guards of one group together, once, under a defect. It finds what is worth a trial and is
// no evidence in itself, so unless it is to be careful it resets the copy only as often as is cheap.
func (b *Bench) Screen(ctx context.Context, exams []*Exam, d Defect, careful bool) ([]runner.Result, error) {
	if careful || time.Since(b.resetAt) > resetShare*b.resetCost && b.lab.Settings.Build == "" {
		if err := b.Reset(ctx); err != nil {
			return nil, err
		}
	}
	if d.Mutant != nil {
		b.lab.site.count(d)
	}
	if d.Mutant != nil && !exams[0].switches(d) {
		files, err := d.Mutant.Defect(d.Payload).Apply(b.lab.Tree)
		if err != nil {
			return nil, err
		}
		if err := b.Lay(ctx, files); err != nil {
			return nil, err
		}
	}
	req := b.request(exams[0], d)
	req.Probe.Careful = careful
	for _, e := range exams[1:] {
		req.Tests = append(req.Tests, e.Guard.Test)
	}
	results, err := b.Run(ctx, req, false)
	if err != nil {
		return nil, err
	}
	if results[0].Why == report.Stale && b.ran { // A screening before this one has spoiled the copy.
		if err := b.Reset(ctx); err != nil {
			return nil, err
		}
		return b.Screen(ctx, exams, d, careful)
	}
	return results, b.restore(ctx)
}

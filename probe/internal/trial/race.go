package trial

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/report"
)

// enoughReds ends the trial of a race. It is what controls.Decide asks for.
const enoughReds = 10

// race makes pairs of a clean and an injected run until the defect has shown often enough. A seeded coin orders each
// pair, so that a guard which is red in turns cannot follow.
func (l *loop) race(ctx context.Context) error {
	l.trial.Race = true
	coin := rand.New(rand.NewPCG(1, 1))
	for l.wantsPair() {
		pair := []func(context.Context) error{l.runInjected, l.runBetween}
		if coin.IntN(2) == 1 {
			slices.Reverse(pair)
		}
		for _, run := range pair {
			if err := run(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loop) wantsPair() bool {
	t := l.trial
	reds := lang.Where(t.Injected, func(run controls.Run) bool { return run.Result.Red() })
	sound := t.Standing && !slices.ContainsFunc(t.Between, notGreen) && !slices.ContainsFunc(t.Injected, gaveNoResult)
	return sound && len(reds) < enoughReds && len(t.Injected) < max(l.record.Guard.Repeat, fullRepeat)
}

func notGreen(run controls.Run) bool { return run.Result != report.ResultPass }

func gaveNoResult(run controls.Run) bool { return notGreen(run) && !run.Result.Red() }

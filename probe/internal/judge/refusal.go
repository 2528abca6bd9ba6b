package judge

import (
	"cmp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// replaced reports whether the test passed without a refusal, on an error that has another cause. If the refused value
// only fails a later check, the test still shows that this value is refused.
func (t *Tally) replaced(refusal model.Refusal) bool {
	return slices.Contains(t.causesWithout(refusal), model.OtherCause)
}

// untraced reports whether the test passed without a refusal, and nothing shows where its error came from then.
func (t *Tally) untraced(refusal model.Refusal) bool {
	causes := t.causesWithout(refusal)
	return len(causes) > 0 && slices.Max(causes) == model.NoCause
}

// causesWithout returns the cause of the error in each run that passed without a refusal.
func (t *Tally) causesWithout(refusal model.Refusal) (causes []model.Cause) {
	for _, s := range t.record.Screenings() {
		if s.Mutant == refusal.Off && s.Passed() {
			causes = append(causes, causeIn(refusal.Sequels, s))
		}
	}
	return causes
}

// causeIn follows a run from the function that refused into each caller that went on after it.
func causeIn(sequels []model.Sequel, s model.Screening) (cause model.Cause) {
	var latest uint32
	for _, sequel := range sequels {
		if last := lastIn(sequel, s); last.Mutant != nil && last.Last >= latest && cause != model.SameCause {
			cause, latest = sequel.Causes[last.Line], last.Last
		}
	}
	return cause
}

// lastIn returns the last place of a sequel that a run came to, if any.
func lastIn(sequel model.Sequel, s model.Screening) (last model.Reach) {
	for _, reach := range s.Reached {
		isLater := last.Mutant == nil || cmp.Or(cmp.Compare(reach.Last, last.Last), reach.Line-last.Line) > 0
		if sequel.Holds(reach.Place) && isLater {
			last = reach
		}
	}
	return last
}

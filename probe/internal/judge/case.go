// Package judge turns evidence into a report. Every verdict, assertion status, finding and exit code is decided here,
// and every verdict on a guard that ran through controls.Decide.
// It runs nothing, and changes no evidence. Runs reach it as package trial has read them, green or red.
//
// audited.go gives an assertion its status, undo.go picks the step of a fix that counts, history.go says what became of
// a test of the base, strength.go grades a test, and fates.go finds unguarded code. entry.go and auditreport.go turn
// verdicts into findings, and builder.go sets levels and the exit code.
package judge

import (
	"slices"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A Case is a guard's record with its verdict.
type Case struct {
	*model.Record
	controls.Decision

	Standing []model.Trial // The trials that the report shows. The decision's Trial is an index into them.
	Tally    *Tally        // Set in an audit.

	weakness *Weakness // Set while an audit's report is made.
}

// Declared judges a guard by all its trials. The worst decides.
func Declared(record *model.Record) Case {
	c := Case{Record: record, Standing: standing(record.Trials())}
	c.Decision = controls.Decide(evidence(record, c.Standing...))
	return c
}

// standing leaves out each trial that the next one repeats.
func standing(trials []model.Trial) (kept []model.Trial) {
	for _, trial := range trials {
		if trial.Replaces {
			kept = kept[:len(kept)-1]
		}
		kept = append(kept, trial)
	}
	return kept
}

func evidence(record *model.Record, trials ...model.Trial) controls.Evidence {
	var e controls.Evidence
	for _, run := range record.Clean() {
		e.Clean = append(e.Clean, run.Run)
	}
	for _, trial := range trials {
		e.Trials = append(e.Trials, trial.Trial)
	}
	return e
}

// byItself returns what one trial would make of a guard.
func byItself(record *model.Record, trial model.Trial) controls.Decision {
	return controls.Decide(evidence(record, trial))
}

// Waived returns the case of a guard that has a written excuse. A proof needs none, and stands.
func (c Case) Waived() Case {
	if c.Verdict != report.Proven {
		c.Decision = controls.Decide(controls.Evidence{Waived: true})
	}
	return c
}

// Witness returns the trial that proves a guard, if that shows more than that new code can be made to crash it.
func (c Case) Witness() (model.Trial, bool) {
	i := slices.IndexFunc(c.Standing, func(trial model.Trial) bool {
		d := byItself(c.Record, trial)
		return d.Verdict == report.Proven && (d.Reason != report.NewCode || trial.Result() == report.ResultFail)
	})
	if i < 0 {
		return model.Trial{}, false
	}
	witness := c.Standing[i]
	witness.Replaces = false // It may join another record, where it takes the place of nothing.
	return witness, true
}

// RedOutput returns what the test printed when it first failed on clean code.
func (c Case) RedOutput() string {
	runs := evidence(c.Record).Clean
	for _, trial := range c.Standing {
		runs = append(runs, trial.Recheck...)
	}
	if i := slices.IndexFunc(runs, func(run controls.Run) bool { return run.Result != report.ResultPass }); i >= 0 {
		return runs[i].Output
	}
	return ""
}

// Noticed reports whether a run under a defect would have failed the plain runner: the test was red, or one of its
// hooks or neighbours was.
func Noticed(run model.Run) bool { return run.Result.Red() || run.Why == report.WrongReason }

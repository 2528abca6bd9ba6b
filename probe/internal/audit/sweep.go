package audit

import (
	"context"
	"fmt"
	"strings"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/outcome"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/report"
)

// A fate is what has become of a defect, over all the guards that ran under it. A later one outranks an earlier.
type fate uint8

const (
	unrun fate = iota
	survived
	unknown // It does not build, or a guard that reaches it had no time for it.
	caught
)

// fates holds the fate of each defect. The running search's lock guards it.
type fates struct {
	of         map[*runner.Mutant]fate
	catches    map[*runner.Mutant][]Catch
	incomplete bool // Some guard could not take part, so an uncaught defect may be one that it would catch.
}

func newFates() *fates {
	return &fates{of: map[*runner.Mutant]fate{}, catches: map[*runner.Mutant][]Catch{}}
}

func (f *fates) note(c candidate, id string, run controls.Run) {
	next := caught
	switch {
	case c.payload != "":
		return
	case run.Result == report.ResultPass, run.Why == report.Skipped:
		next = survived
	case run.Result == report.ResultBuildError:
		next = unknown
	default:
		f.catches[c.Mutant] = append(f.catches[c.Mutant], Catch{id, run.Result == report.ResultFail})
	}
	f.of[c.Mutant] = max(f.of[c.Mutant], next)
}

// undecided reports whether the sweep still wants to run a defect.
func (a *auditor) undecided(c candidate) bool {
	return c.payload == "" && a.swept(c.Mutant) && (a.EveryCatch || a.fates.of[c.Mutant] <= survived)
}

// sweep runs the defects whose fates are wanted against the guards that reach them, until each is caught.
func (s *search) sweep(ctx context.Context) error {
	s.sweeping = true
	for _, q := range s.quests {
		if q.spent = 0; q.over {
			s.fates.incomplete = s.fates.incomplete || q.exam.Decide().Reason != report.Skipped
			continue
		}
		q.queue = queue{}
		for _, hit := range q.reach.Hits {
			c := candidate{Mutant: hit.Mutant}
			if q.tried[c] <= untried && hit.Rank < runner.RankPanic && (!hit.Plain || !hit.Reserve && hit.Rank <= runner.RankTelling) && s.undecided(c) {
				q.push(hit, "")
			}
		}
	}
	err := s.drain(ctx)
	for _, q := range s.quests {
		for _, w := range q.waiting {
			if q.tried[candidate{Mutant: w.Mutant}] == untried {
				s.fates.of[w.Mutant] = max(s.fates.of[w.Mutant], unknown)
			}
		}
	}
	return err
}

// reportUnguarded reports the most telling survivor of each line, and once each function that no test runs.
func (a *auditor) reportUnguarded(mutants []*runner.Mutant) {
	if a.outOfTime() {
		a.session.Outcome.Note("The budget ran out, so unguarded code is not reported.")
		return
	}
	if a.fates.incomplete || len(a.Tests) > 0 || a.Since != "" {
		a.session.Outcome.Note("Unguarded code is judged only by the tests that were measured. Others may guard it.")
	}
	for _, m := range a.fates.unguarded(mutants) {
		a.findUnguarded(m)
	}
}

func (f *fates) unguarded(mutants []*runner.Mutant) []*runner.Mutant {
	type key struct {
		runner.Place
		scope string
	}
	runs := map[key]bool{}
	for _, m := range mutants {
		if f.of[m] != unrun {
			runs[key{runner.Place{File: m.File}, m.Scope}] = true
		}
	}
	var found []*runner.Mutant
	index := map[key]int{}
	for _, m := range mutants {
		if f.of[m] > survived || m.Rank > runner.RankTelling || m.Plain && f.of[m] == unrun {
			continue
		}
		k := key{Place: m.Place}
		if whole := (key{runner.Place{File: m.File}, m.Scope}); !runs[whole] {
			k = whole
		}
		if i, ok := index[k]; !ok {
			index[k], found = len(found), append(found, m)
		} else if m.Rank < found[i].Rank {
			found[i] = m
		}
	}
	return found
}

func (a *auditor) findUnguarded(m *runner.Mutant) {
	defect := outcome.Defect(a.lab.Tree, m.Defect(""))
	message := fmt.Sprintf("no test notices this defect in %s\nAdd a case in which it changes the result, and check that result.", m.Scope)
	if a.fates.of[m] == unrun {
		message = fmt.Sprintf("no test runs this part of %s\nAdd a test that does, or remove it if nothing needs it.", m.Scope)
	}
	a.session.Outcome.Find(report.Finding{
		Kind: report.KindUnguardedCode, Level: report.LevelWarning, File: m.File, Line: m.Line, Message: message, Defect: &defect,
	}, m.Scope+strings.Join(strings.Fields(outcome.Changes(defect.Diff)), " "))
}

package judge_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

var (
	tree   = memtree.Tree{"code": "7"}
	mutant = &model.Mutant{Kind: "body-gutted", Defect: func(model.Payload) inject.Defect {
		return inject.Defect{Kind: "body-gutted", Edits: []inject.Edit{{File: "code", End: 1, Text: "0"}}}
	}}
	gate, value = &model.Point{ID: 1, Node: &model.Node{}}, &model.Point{ID: 2}
)

func ended(result report.Result, fired ...int) model.Run {
	return model.Run{Run: controls.Run{Result: result, Fired: fired, Solitary: true}}
}

// seeing returns a green run that came to the gate, and saw a value.
func seeing(digest string) model.Run {
	run := ended(report.ResultPass)
	run.Checked = map[int]model.Visit{gate.ID: {First: 1, Last: 1}}
	run.Seen = map[int]model.Sighting{value.ID: {Digest: digest}}
	return run
}

func trialOf(run model.Run) model.Trial {
	trial := model.Trial{Defect: model.Defect{Defect: mutant.Defect(model.Payload{})}}
	trial.Defect.Candidate.Mutant = mutant
	trial.Written, trial.Standing = true, true
	trial.Injected, trial.Restored = []controls.Run{run.Run, run.Run}, &controls.Run{Result: report.ResultPass}
	return trial
}

// An audit is the evidence on a test with one check, which ran guarded code and passed one defect.
type audit struct {
	check    *model.Check
	profile  *model.Profile
	coverage model.Coverage
	clean    []model.Run // The baseline, and those that observe values.
	defect   model.Run
	later    model.Run // A clean run after the defect's.
	trials   []model.Trial
	terms    judge.Terms
	failOn   []string
}

func newAudit() *audit {
	check := &model.Check{Form: model.Asserts, Node: &model.Node{}, Must: &model.Node{}, Gate: gate}
	check.Values = []*model.Point{value}
	return &audit{
		check:    check,
		profile:  &model.Profile{Test: model.Test{File: "test", Name: "it"}, Checks: []*model.Check{check}},
		coverage: model.Coverage{RunsCode: true},
		clean:    []model.Run{seeing("7"), seeing("7"), seeing("7")},
		defect:   seeing("7"),
	}
}

func (a *audit) report() *report.Report {
	record := &model.Record{Guard: model.Guard{Test: a.profile.Test, Profile: a.profile}}
	record.AddClean(a.clean[0])
	for _, run := range a.clean[1:] {
		record.AddScreening(model.Screening{Run: run})
	}
	record.AddScreening(model.Screening{Candidate: model.Candidate{Mutant: mutant}, Run: a.defect})
	record.AddScreening(model.Screening{Run: a.later})
	for _, trial := range a.trials {
		record.AddTrial(trial)
	}
	record.AddCoverage(a.coverage)
	b := judge.New("audit", a.terms)
	b.RecordAudit(tree, []judge.AuditedTest{{Record: record, Waivers: make([]string, len(a.profile.Checks))}})
	b.FailOn(a.failOn)
	return b.Finish(false)
}

// summary spells the verdict, the statuses of the assertions, the kinds of the findings and the exit code.
func summary(r *report.Report) string {
	guard := r.Guards[0]
	var statuses, kinds []string
	for _, assertion := range guard.Assertions {
		statuses = append(statuses, string(assertion.Status))
	}
	for _, finding := range r.Findings {
		kinds = append(kinds, string(finding.Kind))
	}
	slices.Sort(kinds)
	return fmt.Sprint(guard.Verdict, "/", guard.Reason, " ", statuses, kinds, r.Exit)
}

func TestAccusationNeedsSomethingSeen(t *testing.T) {
	suspect := model.Suspicion{Rule: "swallowed", Detail: "its failure is discarded"}
	const unknown = "inconclusive/no-witness [unproven] [inconclusive] 3"
	for name, c := range map[string]struct {
		change func(*audit)
		want   string
	}{
		"nothing changed":           {func(*audit) {}, unknown},
		"its value changed":         {func(a *audit) { a.defect = seeing("0") }, "vacuous/insensitive [unproven] [vacuous] 1"},
		"a value that varies":       {func(a *audit) { a.defect, a.clean[2] = seeing("0"), seeing("8") }, unknown},
		"a value that varies later": {func(a *audit) { a.defect, a.later = seeing("8"), seeing("8") }, unknown},
		"a cap cut the search":      {func(a *audit) { a.defect, a.coverage.Left = seeing("0"), 1 }, unknown},
		"a hidden check":            {func(a *audit) { a.defect, a.profile.Opaque = seeing("0"), true }, unknown},
		"a mere suspicion":          {func(a *audit) { a.check.Suspicion = suspect }, unknown},
		"a lost failure": {
			func(a *audit) { a.check.Suspicion, a.defect.Lost = suspect, []int{0} },
			"vacuous/insensitive [dead] [dead-assertion vacuous] 1",
		},
		"a suspect check that fires": {
			func(a *audit) {
				a.check.Suspicion, a.defect.Lost = suspect, []int{0}
				a.trials = []model.Trial{trialOf(ended(report.ResultFail, 0))}
			},
			"proven/ [fired] [] 0",
		},
		"no assertion": {func(a *audit) { a.profile.Checks = nil }, "vacuous/no-assertion [] [vacuous] 1"},
		"only set-up":  {func(a *audit) { a.check.Setup = true }, "vacuous/no-assertion [setup] [vacuous] 1"},
		"never checked": {
			func(a *audit) { a.clean[0].Checked = nil }, "vacuous/assertion-never-runs [never-checked] [vacuous] 1",
		},
		"only crashes": {
			func(a *audit) { a.defect = ended(report.ResultCrash) }, "inconclusive/crash-only [] [inconclusive] 3",
		},
		"only a stand-in": {
			func(a *audit) { a.coverage, a.profile.Outward = model.Coverage{Misses: true}, true },
			"vacuous/reaches-no-code [unproven] [vacuous] 1",
		},
		"only a dependency": {
			func(a *audit) { a.coverage, a.profile.Outward = model.Coverage{}, true }, "inconclusive/external [] [] 3",
		},
		"unwatched code": {
			func(a *audit) { a.coverage = model.Coverage{Unwatched: []string{"fee"}} }, "inconclusive/unwatched [] [inconclusive] 3",
		},
		"no time": {
			func(a *audit) { a.profile.Checks, a.coverage.OutOfTime = nil, true }, "inconclusive/budget [] [] 3",
		},
	} {
		a := newAudit()
		c.change(a)
		if got := summary(a.report()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyAnOpenAssertionThatGotEveryDefectIsWarnedOf(t *testing.T) {
	for _, c := range []struct {
		want      string
		exhausted bool
		left      int
		masked    []int
	}{
		{want: "proven/ [fired unproven] [unproven-assertion] 0", exhausted: true, left: 4},
		{want: "proven/ [fired unproven] [] 0", exhausted: true, left: 6},
		{want: "proven/ [fired unproven] [] 0"},
		{want: "proven/ [fired masked] [] 0", exhausted: true, masked: []int{1}},
	} {
		a := newAudit()
		a.coverage.Exhausted, a.coverage.Leads, a.coverage.Left = c.exhausted, 10, c.left
		second := &model.Check{Place: model.Place{Line: 2}, Form: model.Asserts, Node: &model.Node{}}
		a.profile.Checks = append(a.profile.Checks, second)
		a.defect = ended(report.ResultFail, 0)
		a.defect.Masked = c.masked
		a.trials = []model.Trial{trialOf(a.defect)}
		if got := summary(a.report()); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestAProvenTestThatTheBudgetCutShortPassesNoGateOnWhatWasNotLookedFor(t *testing.T) {
	suspect := &model.Check{Place: model.Place{Line: 2}, Form: model.Asserts, Node: &model.Node{}, Gate: gate}
	suspect.Suspicion = model.Suspicion{Rule: "swallowed"}
	for name, c := range map[string]struct {
		change func(*audit)
		want   int
	}{
		"no gate":               {func(*audit) {}, report.ExitVerified},
		"a gate on weak tests":  {func(a *audit) { a.failOn = []string{"weak-test"} }, report.ExitNotVerified},
		"a gate on another":     {func(a *audit) { a.failOn = []string{"test-never-runs"} }, report.ExitVerified},
		"a gate on any warning": {func(a *audit) { a.terms.Strict = true }, report.ExitNotVerified},
		"a whole search":        {func(a *audit) { a.terms.Strict, a.coverage.OutOfTime = true, false }, report.ExitVerified},
		"an unsettled suspect":  {func(a *audit) { a.profile.Checks = append(a.profile.Checks, suspect) }, report.ExitNotVerified},
	} {
		a := newAudit()
		a.coverage.OutOfTime = true
		a.defect = ended(report.ResultFail, 0)
		a.trials = []model.Trial{trialOf(a.defect)}
		c.change(a)
		if r := a.report(); r.Exit != c.want {
			t.Errorf("with %s it is %s, want the exit code %d", name, summary(r), c.want)
		}
	}
}

func TestWitnessKeepsItsKindAndGetsTheCataloguesName(t *testing.T) {
	a := newAudit()
	a.trials = []model.Trial{trialOf(ended(report.ResultFail, 0))}
	if got := a.report().Guards[0].Trials[0].Defect; got.Kind != "body-gutted" || got.Operator != "gut" {
		t.Errorf("got %+v", got)
	}
}

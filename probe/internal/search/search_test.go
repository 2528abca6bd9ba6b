package search_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/search"
	"github.com/guardprobe/guardprobe/report"
)

// A world is a made-up test: its profile, its leads, and what each defect does to it.
type world struct {
	profile *model.Profile
	leads   []model.Lead
	under   func(line int, step search.Step) model.Run // The defects are told apart by their lines, from 1.
	elapsed time.Duration
	rows    []string
	lines   map[int]string         // The code, by line.
	persist bool                   // There is a budget to spend.
	seen    map[int]model.Sighting // The values on clean code.
	checked map[int]model.Visit    // The points that clean code comes to.
	lost    []int                  // The checks that fail there, and are caught.
	onClean func()                 // If set, it is called before each clean run.
	steps   []string
}

func newWorld(checks, leads int, under func(int, search.Step) model.Run) *world {
	w := &world{profile: &model.Profile{}, under: under}
	for range checks {
		w.profile.Checks = append(w.profile.Checks, &model.Check{Form: model.Asserts, Node: &model.Node{}})
	}
	for i := range leads {
		mutant := &model.Mutant{Place: model.Place{File: "code", Line: i + 1}, Kind: "return-changed"}
		w.leads = append(w.leads, model.Lead{Mutant: mutant})
	}
	return w
}

func ended(result report.Result, fired ...int) model.Run {
	return model.Run{Run: controls.Run{Result: result, Fired: fired, Solitary: true}}
}

var green = ended(report.ResultPass)

// search runs a search to its end, and returns what the judge makes of it.
func (w *world) search(in search.Input) (judge.Case, *search.Search) {
	record := &model.Record{Guard: model.Guard{Profile: w.profile}}
	baseline := green
	baseline.Rows, baseline.Checked, baseline.Lost = w.rows, w.checked, w.lost
	record.AddClean(baseline)
	in.Leads, in.Waived = w.leads, make([]bool, len(w.profile.Checks))
	in.Words = func(at model.Place) []string { return strings.Fields(w.lines[at.Line]) }
	s := search.New(record, in)
	next := func() (search.Step, bool) {
		step, more := s.Next()
		if !more && w.persist && s.Persist() {
			return s.Next()
		}
		return step, more
	}
	for step, more := next(); more; step, more = next() {
		if step.Mutant == nil && w.onClean != nil {
			w.onClean()
		}
		run, line := green, 0
		run.Seen = w.seen
		if step.Mutant != nil {
			run, line = w.under(step.Line, step), step.Line
		}
		run.Elapsed = w.elapsed
		w.steps = append(w.steps, fmt.Sprint(step.Action, ":", line))
		if step.Action == search.Screen {
			record.AddScreening(model.Screening{Candidate: step.Candidate, Run: run})
			continue
		}
		trial := model.Trial{Defect: model.Defect{Candidate: step.Candidate}}
		trial.Written, trial.Standing, trial.AssertionOnly = true, true, step.Action != search.ProveByCrash
		trial.Injected, trial.Restored = []controls.Run{run.Run, run.Run}, &green.Run
		record.AddTrial(trial)
	}
	record.AddCoverage(model.Coverage{RunsCode: true, Leads: len(w.leads), Left: s.Left()})
	return judge.Audited(record), s
}

// fires returns a test in which the defects on some lines each fire one check.
func fires(checkOfLine map[int]int) func(int, search.Step) model.Run {
	return func(line int, _ search.Step) model.Run {
		if check, ok := checkOfLine[line]; ok {
			return ended(report.ResultFail, check)
		}
		return green
	}
}

func TestSearchEndsOnceEveryCheckHasAWitness(t *testing.T) {
	w := newWorld(2, 100, fires(map[int]int{2: 0, 3: 1}))
	c, _ := w.search(search.Input{})
	want := fmt.Sprintf("%d:1 %[1]d:2 %d:2 %[1]d:3 %[3]d:3", search.Screen, search.Prove, search.Confirm)
	if got := strings.Join(w.steps, " "); got != want || c.Verdict != report.Proven {
		t.Errorf("it is %s after %s, want proven after %s", c.Verdict, got, want)
	}
}

func TestAProvenTestGetsFewBuildsThatShowNothing(t *testing.T) {
	w := newWorld(2, 30, fires(map[int]int{1: 0}))
	for i := range w.leads {
		w.leads[i].Written = true
	}
	c, s := w.search(search.Input{})
	if c.Verdict != report.Proven || s.Left() != 21 || s.Coverage.Exhausted {
		t.Errorf("it is %s with %d defects left, and exhausted is %t", c.Verdict, s.Left(), s.Coverage.Exhausted)
	}
	w.persist = true
	if _, s := w.search(search.Input{}); s.Left() > 0 {
		t.Errorf("a budget leaves %d defects", s.Left())
	}
}

func TestAnAssertionIsGivenUpEarlyOnlyWhereNoFindingCouldFollow(t *testing.T) {
	for name, c := range map[string]struct {
		leads, tried int
		check        model.Check
		exhausted    bool
	}{
		"few defects":           {leads: 40, tried: 40, exhausted: true},
		"many defects":          {leads: 200, tried: 13},
		"a check that echoes":   {leads: 200, tried: 49, check: model.Check{Echoes: true}},
		"one that is inverted":  {leads: 200, tried: 49, check: model.Check{Inverted: true}},
		"one that bans a value": {leads: 200, tried: 49, check: model.Check{Forbids: true}},
	} {
		w := newWorld(2, c.leads, fires(map[int]int{1: 0}))
		c.check.Form, c.check.Node = model.Asserts, &model.Node{}
		w.profile.Checks[1] = &c.check
		if _, s := w.search(search.Input{}); c.leads-s.Left() != c.tried || s.Coverage.Exhausted != c.exhausted {
			t.Errorf("%s: it tried %d defects, and exhausted is %t", name, c.leads-s.Left(), s.Coverage.Exhausted)
		}
	}
}

func TestADefectThatLoadsTheProjectAnewWaits(t *testing.T) {
	w := newWorld(1, 2, fires(nil))
	w.leads[0].Reloads = true
	if w.search(search.Input{}); w.steps[0] != fmt.Sprint(search.Screen, ":2") {
		t.Errorf("it took the steps %s", w.steps)
	}
}

func TestATestThatCannotBeAccusedGetsFewDefectsThatLoadTheProjectAnew(t *testing.T) {
	w := newWorld(1, 200, fires(nil))
	for i := range 100 {
		w.leads[i].Reloads = true
	}
	if c, s := w.search(search.Input{}); s.Left() != 100-32 || c.Reason != report.NoWitness {
		t.Errorf("it is %s (%s) with %d defects left", c.Verdict, c.Reason, s.Left())
	}
	if _, s := w.search(search.Input{Thorough: true}); s.Left() != 0 {
		t.Errorf("a thorough search leaves %d defects", s.Left())
	}
	w.persist = true
	_, s := w.search(search.Input{})
	if s.CutShort(); s.Left() != 0 || !s.Coverage.OutOfTime {
		t.Errorf("a budget leaves %d defects, and its end is noted: %t", s.Left(), s.Coverage.OutOfTime)
	}
}

func TestAGuardAgainstACrashGetsAllDefectsThatLoadTheProjectAnew(t *testing.T) {
	w := newWorld(0, 100, fires(nil))
	w.profile.CrashGuard = true
	for i := range w.leads {
		w.leads[i].Reloads = true
	}
	if _, s := w.search(search.Input{}); s.Left() != 0 {
		t.Errorf("%d defects are left", s.Left())
	}
}

func TestALateChangeBringsBackTheDefectsThatLoadTheProjectAnew(t *testing.T) {
	if left := leftAfterALateChange(true); left != 0 {
		t.Errorf("%d defects are left", left)
	}
	if left := leftAfterALateChange(false); left == 0 {
		t.Error("a change that no check overlooks brought them back")
	}
}

func leftAfterALateChange(isCheckApart bool) int {
	const last = 101
	w := newWorld(1, last, func(line int, _ search.Step) model.Run {
		run := green
		if line == last {
			run.Seen = map[int]model.Sighting{0: {Digest: "wrong"}}
		}
		return run
	})
	w.profile.Results, w.seen = []*model.Point{{}}, map[int]model.Sighting{0: {Digest: "right"}}
	for i := range last - 1 {
		w.leads[i].Reloads = true
	}
	w.leads[last-1].Reserve = true
	w.leads[last-1].Rank = model.RankPanic
	w.profile.Checks[0].Apart = isCheckApart
	_, s := w.search(search.Input{})
	return s.Left()
}

func TestADeclarationThatTheTestSpellsOrUsesGoesFirst(t *testing.T) {
	for _, lead := range []model.Lead{{Spelled: true}, {Used: 1}} {
		w := newWorld(1, 2, fires(nil))
		w.leads[1].Spelled, w.leads[1].Used = lead.Spelled, lead.Used
		if w.search(search.Input{}); w.steps[0] != fmt.Sprint(search.Screen, ":1") {
			t.Errorf("among cheap defects it took the steps %s", w.steps)
		}
		w.leads[0].Reserve, w.leads[1].Reserve, w.steps = true, true, nil
		w.search(search.Input{})
		if slices.Index(w.steps, fmt.Sprint(search.Screen, ":2")) > slices.Index(w.steps, fmt.Sprint(search.Screen, ":1")) {
			t.Errorf("among costly ones it took the steps %s", w.steps)
		}
	}
}

func TestAResultOfTheRightTypeGoesFirst(t *testing.T) {
	w := newWorld(1, 2, fires(nil))
	w.leads[1].Apt = true
	if w.search(search.Input{}); w.steps[0] != fmt.Sprint(search.Screen, ":2") {
		t.Errorf("it took the steps %s", w.steps)
	}
}

func TestADefectThatOnlyCrashedIsTriedAgainLast(t *testing.T) {
	w := newWorld(1, 50, func(line int, _ search.Step) model.Run {
		if line == 1 {
			return ended(report.ResultCrash)
		}
		return green
	})
	w.search(search.Input{})
	if crasher := fmt.Sprint(search.Screen, ":1"); w.steps[0] != crasher || w.steps[len(w.steps)-1] != crasher {
		t.Errorf("it took the steps %s", w.steps)
	}
}

func TestAMaskedAssertionGetsMoreTriesFromABudget(t *testing.T) {
	for persist, tried := range map[bool]int{false: 3, true: 7} {
		w := newWorld(2, 200, func(int, search.Step) model.Run {
			run := ended(report.ResultFail, 0)
			run.Masked = []int{1}
			return run
		})
		w.persist = persist
		if _, s := w.search(search.Input{}); 200-s.Left() != tried {
			t.Errorf("persist is %t, and it tried %d defects, want %d", persist, 200-s.Left(), tried)
		}
	}
}

func TestStepsDoNotDependOnHowLongRunsTake(t *testing.T) {
	quick, slow := newWorld(2, 200, fires(map[int]int{70: 0})), newWorld(2, 200, fires(map[int]int{70: 0}))
	slow.elapsed = time.Hour
	quick.search(search.Input{})
	slow.search(search.Input{})
	if len(quick.steps) < 70 || !slices.Equal(quick.steps, slow.steps) {
		t.Errorf("quick runs gave %d steps, and slow ones %d", len(quick.steps), len(slow.steps))
	}
}

func TestTestWithoutAWitnessGetsEveryDefect(t *testing.T) {
	c, s := newWorld(1, 300, fires(nil)).search(search.Input{})
	if s.Left() != 0 || c.Reason != report.NoWitness {
		t.Errorf("it is %s (%s) with %d defects left", c.Verdict, c.Reason, s.Left())
	}
}

func TestSearchIsBoundedAndSaysWhatItLeft(t *testing.T) {
	w := newWorld(1, 2000, fires(nil))
	if _, s := w.search(search.Input{}); s.Left() != 500 {
		t.Errorf("%d steps left %d of 2,000 defects", len(w.steps), s.Left())
	}
}

func TestOnlyAThoroughSearchKeepsOnForASecondCheck(t *testing.T) {
	for _, thorough := range []bool{false, true} {
		c, _ := newWorld(2, 200, fires(map[int]int{1: 0, 200: 1})).search(search.Input{Thorough: thorough})
		if fired := c.Tally.Checks[1].Witness >= 0; fired != thorough {
			t.Errorf("thorough is %t, and fired %t", thorough, fired)
		}
	}
}

func TestBudgetIsSpentOnACheckThatWasGivenUp(t *testing.T) {
	for _, persist := range []bool{false, true} {
		w := newWorld(2, 200, fires(map[int]int{1: 0}))
		w.persist = persist
		if _, s := w.search(search.Input{}); s.Coverage.Exhausted != persist || (s.Left() == 0) != persist {
			t.Errorf("persist is %t, and exhausted %t with %d defects left", persist, s.Coverage.Exhausted, s.Left())
		}
	}
}

func TestQuietRowGetsEveryDefectOrNone(t *testing.T) {
	for name, c := range map[string]struct {
		leads, secondRowAt, left int
		sifted                   bool
	}{
		"it fires at last": {leads: 100, secondRowAt: 60, left: 40},
		"it never fires":   {leads: 100, sifted: true},
		"too many defects": {leads: 500, left: 499},
	} {
		w := newWorld(1, c.leads, func(line int, _ search.Step) model.Run {
			run := ended(report.ResultFail, 0)
			run.RowEndings = []model.Ending{model.Fired, model.Green}
			if line == c.secondRowAt {
				run.RowEndings[1] = model.Fired
			}
			return run
		})
		w.rows = []string{"first", "second"}
		if _, s := w.search(search.Input{}); s.Left() != c.left || s.Coverage.Sifted != c.sifted {
			t.Errorf("%s: sifted is %t, with %d defects left", name, s.Coverage.Sifted, s.Left())
		}
	}
}

func TestCrashProvesOnlyATestWithoutAssertionsThatIsMeantForIt(t *testing.T) {
	for name, c := range map[string]struct {
		checks             int
		crashGuard, clause bool
		proven             bool
	}{
		"a plain call":                  {},
		"a crash guard":                 {crashGuard: true, proven: true},
		"a call through a guard clause": {clause: true, proven: true},
		"a crash guard that asserts":    {checks: 1, crashGuard: true},
	} {
		w := newWorld(c.checks, 3, func(int, search.Step) model.Run { return ended(report.ResultCrash) })
		w.profile.CrashGuard, w.leads[2].GuardClause = c.crashGuard, c.clause
		if got, _ := w.search(search.Input{}); (got.Verdict == report.Proven) != c.proven {
			t.Errorf("%s is %s (%s)", name, got.Verdict, got.Reason)
		}
	}
}

func TestRedScreeningThatNoTrialBearsOutProvesNothing(t *testing.T) {
	w := newWorld(1, 50, func(_ int, step search.Step) model.Run {
		if step.Action == search.Screen {
			return ended(report.ResultFail, 0)
		}
		return green
	})
	if c, _ := w.search(search.Input{}); c.Reason != report.Unstable || len(w.steps) != 6 {
		t.Errorf("it is %s (%s) after %s", c.Verdict, c.Reason, w.steps)
	}
}

func TestWhatACheckForbidsIsPlanted(t *testing.T) {
	w := newWorld(1, 30, func(_ int, step search.Step) model.Run {
		if step.Payload.Value == "secret" {
			return ended(report.ResultFail, 0)
		}
		return green
	})
	w.profile.Checks[0].Bans, w.leads[29].Text = []string{"secret"}, true
	if c, _ := w.search(search.Input{}); c.Verdict != report.Proven || len(w.steps) != 2 {
		t.Errorf("it is %s after %s", c.Verdict, w.steps)
	}
}

func TestTheLineThatSpellsAnExpectedTextGoesFirst(t *testing.T) {
	w := newWorld(1, 100, fires(map[int]int{70: 0}))
	w.profile.Checks[0].Texts = []string{"Open tasks:"}
	w.lines = map[int]string{5: "tasks open", 6: "open", 70: "title Open tasks"}
	if c, _ := w.search(search.Input{}); c.Verdict != report.Proven || len(w.steps) != 2 {
		t.Errorf("it is %s after %s", c.Verdict, w.steps)
	}
}

func TestEarlierWitnessesGoFirst(t *testing.T) {
	w := newWorld(1, 100, fires(map[int]int{30: 0}))
	_, first := w.search(search.Input{})
	w.steps = nil
	if c, _ := w.search(search.Input{Shortcuts: first.Reusable()}); c.Verdict != report.Proven || len(w.steps) != 2 {
		t.Errorf("it is %s after %s", c.Verdict, w.steps)
	}
}

func TestASearchThatFindsItsFirstWitnessAsItPersistsCanBeCutShort(t *testing.T) {
	w := newWorld(1, 100, fires(map[int]int{100: 0}))
	for i := range w.leads {
		w.leads[i].Reloads = true
	}
	if c, _ := w.search(search.Input{}); c.Verdict == report.Proven {
		t.Fatal("it is proven without a budget")
	}
	w.persist = true
	c, s := w.search(search.Input{})
	if s.CutShort(); c.Verdict != report.Proven || !s.Coverage.OutOfTime {
		t.Errorf("it is %s, and the end of the budget is noted: %t", c.Verdict, s.Coverage.OutOfTime)
	}
}

func TestASearchThatOnlyPersistsIsNotCutShort(t *testing.T) {
	_, s := newWorld(2, 200, fires(map[int]int{1: 0})).search(search.Input{})
	s.CutShort()
	if !s.Coverage.OutOfTime {
		t.Error("the end of the budget was not noted")
	}
	persists := s.Persist()
	s.CutShort()
	if !persists || s.Coverage.OutOfTime {
		t.Errorf("it persists: %t, and counts as cut short: %t", persists, s.Coverage.OutOfTime)
	}
}

func TestAWaitingTestGetsMoreTimeOnlyIfThatMayGiveAWitness(t *testing.T) {
	losing := func(result report.Result) model.Run {
		run := ended(result)
		run.Lost = []int{0}
		return run
	}
	waits := ended(report.ResultTimeout)
	for name, c := range map[string]struct {
		first, second model.Run
		gate          *model.Point
		failsClean    bool
		want          report.Reason
	}{
		"a check that stays quiet": {first: green, second: waits, want: report.CrashOnly},
		"one that fails unheard":   {first: losing(report.ResultPass), second: waits, want: report.Insensitive},
		"one that is made until it holds": {
			first: losing(report.ResultPass), second: losing(report.ResultTimeout), want: report.CrashOnly,
		},
		"one that fails on clean code too": {
			first: losing(report.ResultPass), second: waits, failsClean: true, want: report.CrashOnly,
		},
		"one that is never made": {first: green, second: waits, gate: &model.Point{}, want: report.CrashOnly},
	} {
		gotTime := false
		w := newWorld(1, 2, func(line int, step search.Step) model.Run {
			gotTime = gotTime || step.Effort == model.Patient
			return []model.Run{c.first, c.second}[line-1]
		})
		w.profile.Checks[0].Gate, w.profile.Checks[0].Form = c.gate, model.Helper
		if c.failsClean {
			w.lost = []int{0}
		}
		if got, _ := w.search(search.Input{}); got.Reason != c.want || gotTime != (c.want == report.CrashOnly && c.gate == nil) {
			t.Errorf("%s: it is %s, want %s; it got more time: %t", name, got.Reason, c.want, gotTime)
		}
	}
}

func TestAValueThatMayVaryByChanceGetsMoreCleanRuns(t *testing.T) {
	for name, c := range map[string]struct {
		variesAt int
		stands   bool
	}{"steady": {0, true}, "another in the eighth run": {8, false}} {
		w := newWorld(1, 2, func(line int, _ search.Step) model.Run {
			if line == 1 {
				return ended(report.ResultFail, 0)
			}
			run := green
			run.Seen = map[int]model.Sighting{7: {Digest: "tails"}}
			return run
		})
		runs := 0
		w.onClean = func() {
			runs++
			w.seen = map[int]model.Sighting{7: {Digest: map[bool]string{false: "heads", true: "tails"}[runs == c.variesAt]}}
		}
		w.leads[1].Kind = model.ConditionNegated
		value := []*model.Point{{ID: 7}}
		slip := model.Slip{Gate: &model.Point{ID: 1}, Values: value, Changes: value, ByLogic: true}
		w.profile.Slips, w.checked = []model.Slip{slip}, map[int]model.Visit{1: {First: 1}}
		got, _ := w.search(search.Input{Coverage: model.Coverage{Slips: []int{0}}})
		shown, _ := got.Tally.Shows(slip)
		if shown != c.stands || c.stands && got.Tally.MayBeChance(slip) {
			t.Errorf("%s: after %d clean runs, shown is %t", name, runs, shown)
		}
	}
}

func TestADeclarationOfTheFieldThatACheckReadsIsTriedEarly(t *testing.T) {
	const declaration = 100
	w := newWorld(1, declaration, fires(map[int]int{declaration: 0}))
	w.leads[declaration-1].Reserve = true
	w.lines = map[int]string{declaration: "TOKEN separator"}
	w.profile.Checks[0].Names, w.profile.Checks[0].Fields = []string{"TOKEN"}, []model.Field{{Name: "TOKEN"}}
	if got, _ := w.search(search.Input{}); got.Verdict != report.Proven || len(w.steps) > 5 {
		t.Errorf("it is %s after %d steps", got.Verdict, len(w.steps))
	}
}

// Package search decides which defect an audited test gets next. It is a state machine over the test's record, with no
// clock, no lock and no process, so the same results give the same steps, however long they took.
package search

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// The bounds of a search. No test is accused of accepting wrong results if one of them cut its search short.
const (
	quickTries   = 40   // Before a test without a witness is taken with care.
	mostTries    = 1500 // For a test without a witness that has a live assertion.
	idleTries    = 40   // For one that has none, never comes to one, or runs only among the whole suite.
	mostWritten  = 48   // Defects that cost a build each.
	mostReloads  = 32   // Defects that load the project anew, while no run has changed what a test without a witness sees.
	mostPatient  = 2    // Defects that get time for a time-out of the test's own.
	mostUnsteady = 3    // Red runs that no trial bore out.

	// A test of many steps gets fewer tries: as many as fit into so many steps, and at least so many.
	stepBudget = 40_000_000
	leastTries = 12
)

// A Step is one thing to do.
type Step struct {
	Action
	model.Candidate
	Effort  model.Effort
	Observe bool           // Note the values that the test receives and checks.
	Lenient bool           // Let it go on after a fatal check has failed.
	Accuses bool           // A warning may rest on its passing.
	Trace   bool           // Note which checks it comes to.
	Follow  []model.Sequel // Note what it reaches in these.
	Earlier *model.Run     // For Confirm: the screening that counts as the trial's first run.
}

// An Action is a kind of step.
type Action int

// The actions.
const (
	Screen       Action = iota // Run the test once under the candidate, or on clean code if that is zero.
	Prove                      // Make a full trial, in which only a failed check counts.
	Confirm                    // The same, more briefly, for another witness of a test that is proven.
	ProveByCrash               // Make a full trial in which a crash or a hang counts too.
)

// A phase is a state of the search.
type phase int

const (
	seeking    phase = iota // It has no witness, and the likeliest defects are tried quickly.
	combing                 // It still has none, so every defect is tried with care, and its values are observed.
	outwaiting              // It still has none, so defects that kept it waiting get more time.
	widening                // It is proven, and its other assertions need witnesses.
	bypassing               // It is proven, and may yet pass without coming to its checks.
	pressing                // It is proven, and may have a slip that only values show.
	weighing                // It is proven, and may yet accept a wrong result.
	sifting                 // It is proven, and some of its rows have stayed green.
	done
)

// Input is all that a search knows besides the record.
type Input struct {
	Leads     []model.Lead
	Words     func(model.Place) []string // The names on a line of the guarded code.
	Waived    []bool                     // For each check.
	Shortcuts []model.Candidate          // The witnesses of an earlier search on the same input.
	Coverage  model.Coverage             // What its clean run showed. The search adds how far it went.
	Thorough  bool                       // Give no assertion up while there is a defect to try.
}

// A Search looks for one test's witnesses.
type Search struct {
	Input
	record  *model.Record
	profile *model.Profile
	tally   *judge.Tally
	queue   *queue

	phase     phase
	tries     int // In this phase, or since the last witness.
	written   int
	reloads   int               // While combing.
	builds    int               // The defects written into code since the last witness.
	rechecked bool              // Its values have been observed on clean code once more, after all defects.
	stopped   []model.Candidate // Those that are to get more time.
	followed  int               // How many screenings have been followed up.
	unshared  int               // How many have been repeated if they took a short cut.
	witnesses int               // How many checks had a witness at the last step.
	observed  int               // How many clean runs were made to observe values.
	firstCall uint32

	ample        bool // At its last witness, more defects were left than a proven test gets.
	persistent   bool // It has been told to go on with what it had given up.
	wasProven    bool // Its test had a witness by then.
	wasSparing   bool // It has stopped combing for the cost of the defects that were left.
	weighed      map[*model.Mutant]bool
	weighingWear wear
	unsifted     []model.Screening // The earlier runs that sifting has yet to look at.
	topics       map[model.Place]float64
}

// New starts a search on a record whose baseline held.
func New(record *model.Record, in Input) *Search {
	s := &Search{Input: in, record: record, profile: record.Guard.Profile, tally: judge.NewTally(record)}
	s.queue = newQueue(s.profile, record.Baseline(), in.Leads, in.Words)
	s.firstCall, s.weighed = FirstCall(in.Leads), map[*model.Mutant]bool{}
	s.queue.fill(func(lead model.Lead) bool { return !isReserve(lead) })
	return s
}

// FirstCall returns the step at which a test first ran a function that it calls by name, or zero.
func FirstCall(leads []model.Lead) (step uint32) {
	for _, lead := range leads {
		if lead.Direct && !lead.Reserve && lead.First > 0 && (step == 0 || lead.First < step) {
			step = lead.First
		}
	}
	return step
}

func isReserve(lead model.Lead) bool { return lead.Reserve || lead.Rank >= model.RankPanic }

// Next returns the next step, given that the record holds the outcome of the last one. It is false at the end.
func (s *Search) Next() (Step, bool) {
	s.tally.Update()
	if s.tally.Unsound || s.tally.Unsteady >= mostUnsteady {
		return Step{}, false
	}
	if step, ok := s.followUp(); ok {
		return step, true
	}
	s.noteWitnesses()
	if len(s.Shortcuts) > 0 {
		step := Step{Candidate: s.Shortcuts[0], Lenient: s.tally.Proven}
		s.Shortcuts = s.Shortcuts[1:]
		s.queue.take(step.Candidate)
		return step, true
	}
	for s.phase != done {
		next := map[phase]func() (Step, bool){
			seeking: s.seek, combing: s.comb, outwaiting: s.outwait,
			widening: s.widen, bypassing: s.bypass, pressing: s.press, weighing: s.weigh, sifting: s.sift,
		}
		if step, ok := next[s.phase](); ok {
			return step, true
		}
	}
	if s.tally.SawChange() && !s.rechecked { // A value such as the time may have changed by itself.
		s.rechecked = true
		return Step{Effort: model.Patient, Observe: true}, true
	}
	return Step{}, false
}

func (s *Search) enter(p phase) (Step, bool) {
	s.phase, s.tries, s.builds = p, 0, 0
	return Step{}, false
}

// noteWitnesses starts the count of fruitless tries again after each new witness.
func (s *Search) noteWitnesses() {
	witnesses := 0
	for _, check := range s.tally.Checks {
		if check.Witness >= 0 || check.Masked {
			witnesses++
		}
	}
	if s.tally.Proven && s.phase < widening {
		s.queue.fill(s.suitsOpenChecks)
		s.enter(widening)
		s.ample = s.queue.untried() > fruitlessTries
	}
	if witnesses > s.witnesses && s.phase < bypassing {
		if !s.mayBuild() {
			s.queue.fill(s.queue.admit) // It has dropped the defects that need a build.
		}
		s.witnesses, s.tries, s.builds = witnesses, 0, 0
		s.ample = s.phase == widening && s.queue.untried() > fruitlessTries
	}
}

// followUp returns the trial that the last screening calls for, if any.
func (s *Search) followUp() (Step, bool) {
	screenings := s.record.Screenings()
	if s.followed == len(screenings) {
		return Step{}, false
	}
	s.followed = len(screenings)
	last := screenings[len(screenings)-1]
	step := Step{Candidate: last.Candidate, Effort: model.Careful}
	if s.phase == outwaiting {
		step.Effort = model.Patient
	}
	switch {
	case last.Mutant == nil:
	case last.Result == report.ResultTimeout && s.phase != outwaiting:
		if s.tally.Waiting[last.Candidate] {
			s.queue.noteWait(last.Mutant)
		}
	case last.Result != report.ResultFail:
		step.Action = ProveByCrash
		return step, last.Result.Red() && !s.tally.Proven && s.crashProves(last)
	case len(last.Fired) > 0 && !slices.ContainsFunc(last.Fired, s.mayWitness):
	case !s.tally.Proven:
		step.Action = Prove
		return step, true
	case slices.ContainsFunc(last.Fired, s.needsWitness):
		step.Action, step.Earlier = Confirm, &last.Run
		return step, true
	}
	return Step{}, false
}

func (s *Search) mayWitness(check int) bool { return !s.tally.NeverChecked(check) }

func (s *Search) needsWitness(check int) bool {
	return s.tally.Checks[check].Witness < 0 && s.mayWitness(check)
}

// crashProves reports whether a crash shows what a test is for. It never does for one that has assertions, but for a
// fuzz target. One that has none must guard against a crash, pass through a guard clause, or call a validator.
func (s *Search) crashProves(screening model.Screening) bool {
	if s.tally.Asserts(s.firstCall) {
		return s.profile.Fuzzes && s.phase > seeking
	}
	lead := s.queue.leadOf(screening.Mutant)
	return s.profile.CrashGuard || lead.GuardClause || slices.Contains(lead.Rejections, screening.At)
}

// affordable returns a number of tries, or fewer for a test of many steps.
func (s *Search) affordable(tries int) int {
	if s.record.Guard.Company == model.Suite {
		return min(tries, leastTries)
	}
	return min(tries, max(leastTries, int(stepBudget/(1+s.record.Baseline().Steps))))
}

func (s *Search) seek() (Step, bool) {
	limit := quickTries
	if s.profile.CrashGuard && !s.tally.Asserts(s.firstCall) {
		limit = leastTries
	}
	if s.tries < s.affordable(limit) {
		if candidate, ok := s.pick(); ok {
			return Step{Candidate: candidate}, true
		}
	}
	s.queue.again(s.record.Screenings())
	return s.enter(combing)
}

// comb tries everything again, and with care: in a reset copy, with wide limits, and with the values observed.
func (s *Search) comb() (Step, bool) {
	if step, ok := s.observe(); ok {
		return step, true
	}
	lives := s.tally.Lives(s.firstCall)
	if s.tries == 0 {
		s.queue.learn(s.tally)
		s.queue.fill(func(lead model.Lead) bool {
			return lead.Rank < model.RankPanic || lives || s.profile.CrashGuard
		})
	}
	if s.reloads >= mostReloads && s.tally.NearsAccusation() {
		s.reloads = 0
		s.queue.fill(s.queue.admit) // It has dropped the other defects that load the project anew.
	}
	limit := mostTries
	if (!lives || !s.tally.Checked(s.firstCall)) && !s.profile.CrashGuard {
		limit = idleTries + s.queue.clauses
	}
	if s.tries < limit && (s.tries < s.affordable(limit) || s.Thorough || s.persistent) {
		if candidate, ok := s.pick(); ok {
			return Step{Candidate: candidate, Effort: model.Careful, Observe: s.tally.Observable}, true
		}
	}
	s.wasSparing = s.tries < limit && s.Left() > 0 && (s.reloads >= mostReloads || s.tries >= s.affordable(limit))
	return s.enter(outwaiting)
}

// observe returns the clean runs that show which values are steady, as long as one is missing.
func (s *Search) observe() (Step, bool) {
	const cleanRuns = 2
	if s.observed == cleanRuns || len(s.Leads) == 0 {
		return Step{}, false
	}
	s.observed++
	return Step{Effort: model.Patient, Observe: true}, true
}

// outwait gives a few defects the time for a time-out of the test's own, or lets a hang prove a guard against one.
func (s *Search) outwait() (Step, bool) {
	asserts := s.tally.Asserts(s.firstCall)
	for _, screening := range s.record.Screenings() {
		waits := screening.Result == report.ResultTimeout && (s.tally.Waiting[screening.Candidate] || !asserts)
		if waits && s.tries == 0 && !slices.Contains(s.stopped, screening.Candidate) {
			s.stopped = append(s.stopped, screening.Candidate)
		}
	}
	if s.tries >= min(len(s.stopped), mostPatient) || s.persistent {
		return s.enter(done)
	}
	s.tries++
	if s.tally.MayYetWitness(s.firstCall) {
		return Step{Candidate: s.stopped[s.tries-1], Effort: model.Patient}, true
	}
	if s.profile.CrashGuard && !asserts {
		return Step{Action: ProveByCrash, Candidate: s.stopped[s.tries-1]}, true
	}
	return s.enter(done)
}

// pick takes the likeliest candidate for one of the open checks.
func (s *Search) pick() (model.Candidate, bool) {
	candidate, ok := s.queue.pick(s.open(), func(c model.Candidate) bool {
		affordable := (!c.Written || s.written < mostWritten) && (!needsBuild(c) || s.mayBuild()) && s.mayReload(c)
		return (affordable || s.Thorough) && (s.phase == combing || !s.queue.blocks(c.Mutant))
	})
	if ok {
		s.tries++
	}
	if s.phase == combing && s.queue.leadOf(candidate.Mutant).Reloads {
		s.reloads++
	}
	if candidate.Written {
		s.written++
	}
	if needsBuild(candidate) {
		s.builds++
	}
	return candidate, ok
}

func needsBuild(c model.Candidate) bool { return c.Written && !c.Operator().EditsData() }

// mayBuild is false once so many builds have shown nothing new of a test that is proven.
func (s *Search) mayBuild() bool {
	return s.phase != widening || s.persistent || s.builds < fruitlessBuilds
}

// mayReload is false for a defect that loads the project anew, once so many have shown nothing. A test may be
// accused if it has no live assertion, or once one was seen not to mind a change, and that needs them all.
func (s *Search) mayReload(c model.Candidate) bool {
	if s.phase != combing || s.persistent || s.reloads < mostReloads || !s.queue.leadOf(c.Mutant).Reloads {
		return true
	}
	return !s.tally.Lives(s.firstCall) || !s.tally.Checked(s.firstCall) || s.tally.NearsAccusation()
}

// Proven reports whether the test had a witness at the last step.
func (s *Search) Proven() bool { return s.tally.Proven }

// Left returns how many leads have not been tried.
func (s *Search) Left() int { return s.queue.left(s.record.Screenings()) }

// Reusable returns the candidates that fired the test's assertions if none is open, for a later search to start from.
func (s *Search) Reusable() (witnesses []model.Candidate) {
	unsettled := func(check judge.CheckTally) bool { return check.Masked && check.Witness < 0 }
	if !s.tally.Proven || s.observed > 0 || len(s.open()) > 0 || len(s.tally.QuietRows()) > 0 ||
		len(s.tally.Avoidable(s.Coverage)) > 0 ||
		slices.ContainsFunc(s.tally.Checks, unsettled) ||
		slices.ContainsFunc(s.profile.Checks, func(check *model.Check) bool { return check.Suspicion.Rule != "" }) {
		return nil
	}
	for _, trial := range s.record.Trials() {
		witnesses = append(witnesses, trial.Defect.Candidate)
	}
	return slices.Compact(witnesses)
}

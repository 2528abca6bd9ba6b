package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// Terms say which findings fail a run.
type Terms struct {
	Strict    bool            // Warnings do too.
	Approvals []string        // The ids of the findings that a person accepts.
	Known     map[string]bool // The ids of the baseline's findings.
}

// A Builder collects results from all workers.
type Builder struct {
	// Header holds the fields that describe the run. They are set directly, while no worker is running.
	Header report.Report

	terms   Terms
	started time.Time

	mu         sync.Mutex
	guards     []report.Guard
	findings   []report.Finding
	found      map[string]bool
	runners    []report.Tool
	notes      []string
	measured   bool
	unverified bool

	mayLackWarnings bool // The budget ended the search for some.
}

// New starts the report of a command.
func New(command string, terms Terms) *Builder {
	header := report.Report{Version: report.Version, Command: command, Strict: terms.Strict}
	return &Builder{Header: header, terms: terms, started: time.Now(), found: map[string]bool{}}
}

func (b *Builder) locked(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

// Runners names programs that took part.
func (b *Builder) Runners(tools ...report.Tool) {
	b.locked(func() {
		for _, tool := range tools {
			if !slices.Contains(b.runners, tool) {
				b.runners = append(b.runners, tool)
			}
		}
	})
}

// Note tells the reader something about the run as a whole, once.
func (b *Builder) Note(format string, args ...any) {
	b.locked(func() {
		if note := fmt.Sprintf(format, args...); !slices.Contains(b.notes, note) {
			b.notes = append(b.notes, note)
		}
	})
}

// Unverified notes that something which was asked for could not be shown.
func (b *Builder) Unverified() { b.locked(func() { b.unverified = true }) }

// Measured notes that the command did its work even if no guard has an entry.
func (b *Builder) Measured() { b.locked(func() { b.measured = true }) }

func (b *Builder) addEntry(guard report.Guard) {
	b.locked(func() { b.guards = append(b.guards, guard) })
}

// find adds a finding, and reports whether it counts. Its id comes from its kind, guard and file and from content,
// which must tell it from others there and must not hold a line number. A finding with the same id is added once.
func (b *Builder) find(finding report.Finding, content string) (counts bool) {
	identity := fmt.Appendf(nil, "%q", []string{string(finding.Kind), finding.Guard, finding.File, content})
	finding.ID = fmt.Sprintf("%.6x", sha256.Sum256(identity))
	finding.Level = cmp.Or(finding.Level, levelOf(finding.Kind))
	finding.Approved = slices.Contains(b.terms.Approvals, finding.ID)
	finding.Known = b.terms.Known[finding.ID]
	b.addFinding(finding)
	return finding.Counts()
}

func (b *Builder) addFinding(finding report.Finding) {
	b.locked(func() {
		if !b.found[finding.ID] {
			b.found[finding.ID] = true
			b.findings = append(b.findings, finding)
		}
	})
}

func levelOf(kind report.Kind) report.Level {
	if slices.Contains(model.Warnings, kind) {
		return report.LevelWarning
	}
	return report.LevelError
}

// FailOn makes errors of the findings of some kinds that have been added. If a budget ended the search for those,
// or for any under Strict, the run is not verified.
func (b *Builder) FailOn(kinds []string) {
	b.unverified = b.unverified || b.gatesOnLackingWarnings(kinds)
	for i, finding := range b.findings {
		if slices.Contains(kinds, string(finding.Kind)) {
			b.findings[i].Level = report.LevelError
		}
	}
}

// Finish orders the report and sets its exit code.
func (b *Builder) Finish(interrupted bool) *report.Report {
	r := b.Header
	for _, id := range b.terms.Approvals {
		if b.found[id] {
			r.Approvals = append(r.Approvals, id)
		} else if !interrupted {
			b.Note("--approve %s matches no finding. A finding's id changes when the edit does.", id)
		}
	}
	r.Runners = append([]report.Tool{}, b.runners...)
	r.Guards = append([]report.Guard{}, b.guards...)
	r.Findings = append([]report.Finding{}, b.findings...)
	r.Notes, r.Unverified = b.notes, b.unverified
	r.Totals.Seconds = time.Since(b.started).Round(time.Millisecond).Seconds()
	slices.SortStableFunc(r.Guards, func(x, y report.Guard) int {
		return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line, cmp.Compare(x.ID, y.ID), cmp.Compare(x.Name, y.Name))
	})
	slices.SortStableFunc(r.Findings, func(x, y report.Finding) int {
		return cmp.Or(cmp.Compare(x.Level, y.Level), cmp.Compare(x.File, y.File), x.Line-y.Line, cmp.Compare(x.ID, y.ID))
	})
	r.Exit = b.exitCode(&r, interrupted)
	return &r
}

// exitCode is 0 only if something was measured, all that was asked for was shown, and nothing is wrong.
func (b *Builder) exitCode(r *report.Report, interrupted bool) int {
	fails := func(f report.Finding) bool { return f.Counts() && (r.Strict || f.Level == report.LevelError) }
	conclusive := func(g report.Guard) bool { return g.Verdict != report.Inconclusive }
	measured := b.measured || r.Shard != nil || slices.ContainsFunc(r.Guards, conclusive)
	switch {
	case interrupted:
		return report.ExitInterrupted
	case slices.ContainsFunc(r.Findings, fails):
		return report.ExitFindings
	case r.Unverified || !measured:
		return report.ExitNotVerified
	}
	return report.ExitVerified
}

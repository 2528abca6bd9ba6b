package html

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

// The page lists the worst first.
var (
	verdicts = []report.Verdict{
		report.Failing, report.Flaky, report.Vacuous, report.Blind, report.Inconclusive, report.Proven, report.Waived,
	}
	pastStatuses = []report.PastStatus{
		report.PastUnguarded, report.PastInconclusive, report.PastGuarded, report.PastOutdated,
	}
)

// data is what the page's script draws from. The script makes text nodes of it and never markup.
type data struct {
	Command      string              `json:"command"`
	Findings     []finding           `json:"findings"`
	Guards       []guard             `json:"guards"`
	History      []report.PastFix    `json:"history"`
	Fix          *report.Fix         `json:"fix"`
	Sources      map[string]string   `json:"sources"`
	Verdicts     []report.Verdict    `json:"verdicts"`
	PastStatuses []report.PastStatus `json:"pastStatuses"`
	Legend       legend              `json:"legend"`
}

type finding struct {
	report.Finding
	Standing  string   `json:"standing"`
	Headline  string   `json:"headline"`
	Middle    []string `json:"middle,omitempty"`
	Cure      string   `json:"cure,omitempty"`
	OnSubject bool     `json:"onSubject"` // Its line counts in the subject's text, even if it has no guard.
}

type guard struct {
	report.Guard
	Key       string `json:"key"` // Names it in a link.
	Label     string `json:"label"`
	OnSubject bool   `json:"onSubject"`
	Weak      bool   `json:"weak,omitempty"`
	Why       string `json:"why,omitempty"` // Why a review ran it.
}

func dataOf(r *report.Report) data {
	history := append([]report.PastFix{}, r.History...)
	slices.SortStableFunc(history, func(a, b report.PastFix) int {
		return slices.Index(pastStatuses, a.Status) - slices.Index(pastStatuses, b.Status)
	})
	return data{
		Command:      r.Command,
		Findings:     findingsOf(r),
		Guards:       guardsOf(r),
		History:      history,
		Fix:          r.Fix,
		Sources:      sourcesOf(r),
		Verdicts:     verdicts,
		PastStatuses: pastStatuses,
		Legend:       legendOf(r),
	}
}

func findingsOf(r *report.Report) []finding {
	findings := []finding{}
	for _, f := range text.Ranked(r) {
		headline, middle, cure := text.Parts(f)
		f.Message = "" // The parts stand for it.
		findings = append(findings, finding{f, text.Standing(f), headline, middle, cure, r.Command != "review"})
	}
	return findings
}

func guardsOf(r *report.Report) []guard {
	why := map[string]string{}
	if r.Review != nil {
		for _, test := range r.Review.Tests {
			why[test.ID] = test.Why
		}
	}
	guards := []guard{}
	seen := map[string]int{}
	for _, g := range r.Guards {
		label := text.Label(g)
		key := label
		seen[label]++
		if seen[label] > 1 {
			key = fmt.Sprintf("%s~%d", label, seen[label])
		}
		weak := g.Strength != "" && g.Strength != report.StrengthValue && g.Strength != report.StrengthCrash
		guards = append(guards, guard{g, key, label, text.OnSubject(r, g), weak, why[g.ID]})
	}
	slices.SortStableFunc(guards, worstFirst)
	return guards
}

// worstFirst orders by verdict, and then by what is amiss in spite of it. Tests that were left alone come last.
func worstFirst(a, b guard) int {
	rank := func(g guard) int {
		if g.Reason == report.Skipped || g.Reason == report.External {
			return len(verdicts)
		}
		return slices.Index(verdicts, g.Verdict)
	}
	return cmp.Or(rank(a)-rank(b), b.flaw()-a.flaw())
}

// flaw says how badly a test needs mending, whatever its verdict.
func (g guard) flaw() int {
	has := func(status report.AssertionStatus) bool {
		return slices.ContainsFunc(g.Assertions, func(a report.Assertion) bool { return a.Status == status })
	}
	switch {
	case has(report.AssertionDead):
		return 3
	case g.Weak, has(report.AssertionNeverChecked):
		return 2
	case has(report.AssertionUnproven):
		return 1
	}
	return 0
}

// sourcesOf returns the files that the page shows a part of.
func sourcesOf(r *report.Report) map[string]string {
	sources := map[string]string{}
	keep := func(file string) {
		if source, ok := r.Sources[file]; ok {
			sources[file] = source
		}
	}
	for _, g := range r.Guards {
		keep(g.File)
		for _, a := range g.Assertions {
			keep(a.File)
		}
	}
	for _, f := range r.Findings {
		if f.Defect == nil || f.Defect.File != f.File {
			keep(f.File)
		}
	}
	return sources
}

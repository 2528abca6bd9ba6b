// Package stryker writes a report in version 2 of the mutation-testing-report-schema, which Stryker's viewer reads.
package stryker

import (
	"cmp"
	"encoding/json"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

type file struct {
	Language string    `json:"language"`
	Source   string    `json:"source"`
	Mutants  []*mutant `json:"mutants"`
}

type mutant struct {
	ID          string   `json:"id"`
	Mutator     string   `json:"mutatorName"`
	Location    location `json:"location"`
	Replacement string   `json:"replacement"`
	Description string   `json:"description"`
	Status      string   `json:"status"`
	Reason      string   `json:"statusReason,omitempty"`
	CoveredBy   []string `json:"coveredBy,omitempty"`
	KilledBy    []string `json:"killedBy,omitempty"`
}

type testFile struct {
	Source string `json:"source,omitempty"`
	Tests  []test `json:"tests"`
}

type test struct {
	ID       string              `json:"id"`
	Name     string              `json:"name"`
	Location map[string]position `json:"location,omitempty"`
}

// A mutant takes the last of these that one of its trials gives it.
var statuses = []string{"", "Ignored", "CompileError", "NoCoverage", "Survived", "Timeout", "Killed"}

var languages = map[string]string{
	"py":  "python",
	"js":  "javascript",
	"mjs": "javascript",
	"cjs": "javascript",
	"jsx": "javascript",
	"ts":  "typescript",
	"mts": "typescript",
	"cts": "typescript",
	"tsx": "typescript",
	"rs":  "rust",
	"rb":  "ruby",
	"":    "text",
}

type builder struct {
	sources map[string]string
	files   map[string]*file
	tests   map[string]*testFile
	mutants map[string]*mutant // By diff.
}

// Write writes each distinct defect as a mutant and each guard as a test. The text of files comes from r.Sources.
func Write(w io.Writer, r *report.Report) error {
	b := builder{r.Sources, map[string]*file{}, map[string]*testFile{}, map[string]*mutant{}}
	for i, g := range r.Guards {
		id := strconv.Itoa(i + 1)
		b.test(id, g, text.OnSubject(r, g))
		for _, t := range g.Trials {
			if t.Defect.Diff != "" {
				b.mutant(t.Defect).record(id, g, t)
			}
		}
	}
	for _, f := range r.Findings {
		if f.Kind == report.KindUnguardedCode && f.Defect != nil && f.Defect.Diff != "" {
			b.mutant(*f.Defect).raise("Survived", text.Headline(f))
		}
	}
	return json.NewEncoder(w).Encode(map[string]any{
		"schemaVersion": "2",
		"thresholds":    map[string]int{"high": 100, "low": 100},
		"framework":     map[string]string{"name": "guardprobe", "version": r.Producer.Version},
		"files":         b.files,
		"testFiles":     b.tests,
	})
}

func (b builder) test(id string, g report.Guard, onSubject bool) {
	if b.tests[g.File] == nil {
		b.tests[g.File] = &testFile{Source: b.sources[g.File]}
	}
	in, t := b.tests[g.File], test{ID: id, Name: text.Printable(strings.TrimPrefix(text.Label(g), g.File+"::"))}
	if onSubject && g.Line > 0 && g.Line <= strings.Count(in.Source, "\n") {
		t.Location = map[string]position{"start": {g.Line, 1}}
	}
	in.Tests = append(in.Tests, t)
}

func (b builder) mutant(d report.Defect) *mutant {
	if m := b.mutants[d.Diff]; m != nil {
		return m
	}
	name := cmp.Or(d.File, "(unknown)")
	if b.files[name] == nil {
		extension := strings.TrimPrefix(path.Ext(name), ".")
		b.files[name] = &file{Language: cmp.Or(languages[extension], extension), Source: b.sources[name]}
	}
	in := b.files[name]
	m := &mutant{
		ID:          strconv.Itoa(len(b.mutants) + 1),
		Mutator:     text.Printable(d.Kind),
		Description: strings.Join(text.Brief(d.Diff), "\n"),
	}
	m.Location, m.Replacement = place(d, in.Source)
	b.mutants[d.Diff], in.Mutants = m, append(in.Mutants, m)
	return m
}

func (m *mutant) record(id string, g report.Guard, t report.Trial) {
	status := statusOf(g, t)
	killed := status == "Killed" || status == "Timeout"
	if (killed || t.Controls.Reached == report.Held) && !slices.Contains(m.CoveredBy, id) {
		m.CoveredBy = append(m.CoveredBy, id)
	}
	if killed && !slices.Contains(m.KilledBy, id) {
		m.KilledBy = append(m.KilledBy, id)
	}
	m.raise(status, text.Printable(text.Label(g)+" is "+text.Verdict(g)+". Its result here: "+string(t.Result)+"."))
}

func (m *mutant) raise(status, reason string) {
	if slices.Index(statuses, status) > slices.Index(statuses, m.Status) {
		m.Status, m.Reason = status, reason
	}
}

// statusOf claims no more than the verdict does. Red in an unsound trial is no kill. A generated defect that one
// test missed has not survived, since the other tests were not asked.
func statusOf(g report.Guard, t report.Trial) string {
	sound := (g.Verdict == report.Proven || g.Verdict == report.Blind) && t.Controls.Restored == report.Held
	missed := g.Verdict == report.Blind && t.Result == report.ResultPass && t.Controls.OwnCode != report.Broken
	switch {
	case sound && t.Result == report.ResultTimeout:
		return "Timeout"
	case sound && t.Result.Red():
		return "Killed"
	case missed && t.Controls.Reached == report.Broken:
		return "NoCoverage"
	case missed:
		return "Survived"
	case t.Result == report.ResultBuildError:
		return "CompileError"
	}
	return "Ignored"
}

package tools

import (
	"strings"

	"github.com/guardprobe/guardprobe/report"
)

// These keep a result short enough for an agent to read.
const (
	mostFindings    = 10
	mostProven      = 10
	mostIDs         = 200
	longestText     = 800
	longestEvidence = 8000
)

// A summary is what an agent needs of a report.
type summary struct {
	Outcome      string         `json:"outcome" jsonschema:"verified, findings or not-verified; only the first is a pass"`
	Verdicts     map[string]int `json:"verdicts,omitempty" jsonschema:"how many tests got each verdict"`
	Proven       []string       `json:"proven,omitempty" jsonschema:"the first few tests that were seen to fail"`
	Findings     []finding      `json:"findings,omitempty" jsonschema:"errors come first"`
	MoreFindings int            `json:"more_findings,omitempty" jsonschema:"how many findings are left out"`
	Notes        []string       `json:"notes,omitempty"`
}

type finding struct {
	ID      string `json:"id"`
	Level   string `json:"level"`
	Kind    string `json:"kind"`
	Test    string `json:"test,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message" jsonschema:"what was seen, and on the last line what to do"`
	Defect  string `json:"defect,omitempty" jsonschema:"a diff that shows the problem"`
	Output  string `json:"output,omitempty"`
}

var outcomes = map[int]string{
	report.ExitVerified:    "verified",
	report.ExitFindings:    "findings",
	report.ExitNotVerified: "not-verified",
}

func summarize(r *report.Report, err error) (summary, error) {
	if err != nil {
		return summary{}, err
	}
	s := summary{Outcome: outcomes[r.Exit], Verdicts: map[string]int{}, Notes: r.Notes}
	for _, guard := range r.Guards {
		s.Verdicts[string(guard.Verdict)]++
		if guard.Verdict == report.Proven && len(s.Proven) < mostProven {
			s.Proven = append(s.Proven, guard.ID)
		}
	}
	var shown []report.Finding
	shown, s.MoreFindings = first(r.Findings, mostFindings)
	for _, f := range shown {
		s.Findings = append(s.Findings, shorten(f))
	}
	return s, nil
}

func shorten(f report.Finding) finding {
	short := finding{
		ID:      f.ID,
		Level:   string(f.Level),
		Kind:    string(f.Kind),
		Test:    f.Guard,
		File:    f.File,
		Line:    f.Line,
		Message: f.Message,
		Output:  cut(f.Output, longestText),
	}
	if f.Defect != nil {
		short.Defect = cut(f.Defect.Diff, longestText)
	}
	return short
}

// first returns the start of a list, and how many items that leaves out.
func first[T any](all []T, most int) (start []T, left int) {
	start = all[:min(len(all), most)]
	return start, len(all) - len(start)
}

func cut(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "\n[cut]"
}

// Package junit writes a report as JUnit XML, for the test views of CI systems.
package junit

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

type counts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type testsuites struct {
	Name string `xml:"name,attr"`
	counts
	Time   string   `xml:"time,attr"`
	Suites []*suite `xml:"testsuite"`
}

type suite struct {
	Name string `xml:"name,attr"`
	counts
	Skipped int        `xml:"skipped,attr"`
	Cases   []testcase `xml:"testcase"`
}

type testcase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	File    string   `xml:"file,attr,omitempty"`
	Line    int      `xml:"line,attr,omitempty"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Skipped *problem `xml:"skipped"`
	Out     string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// Write writes a suite for each file, with a case for each guard and for each finding that has no guard.
// A case fails if one of its findings fails the run, passes if it is proven, and is otherwise skipped.
// A run that is not verified has one more case, in error, so the view is green only when the exit code is 0.
func Write(w io.Writer, r *report.Report) error {
	all := testsuites{Name: text.Printable("guardprobe " + r.Command), Time: fmt.Sprintf("%.3f", r.Totals.Seconds)}
	suites := map[string]*suite{}
	for _, c := range cases(r) {
		s := suites[c.Class]
		if s == nil {
			s = &suite{Name: c.Class}
			suites[c.Class], all.Suites = s, append(all.Suites, s)
		}
		s.add(c)
		all.add(c)
		s.Cases = append(s.Cases, c)
		if c.Skipped != nil {
			s.Skipped++
		}
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

func (n *counts) add(c testcase) {
	n.Tests++
	if c.Failure != nil {
		n.Failures++
	} else if c.Error != nil {
		n.Errors++
	}
}

func cases(r *report.Report) []testcase {
	var cases []testcase
	owned, loose := assign(r)
	for i, g := range r.Guards {
		c := newCase(r, strings.TrimPrefix(text.Label(g), g.File+"::"), g.File, g.Line, owned[i])
		if c.Failure == nil && g.Verdict != report.Proven {
			c.Skipped = &problem{Message: text.Printable(strings.TrimSuffix(text.Verdict(g)+": "+g.Detail, ": "))}
		}
		cases = append(cases, c)
	}
	for _, f := range loose {
		// The id keeps the name unique and stable, as viewers drop a second case of one name.
		c := newCase(
			r,
			fmt.Sprintf("%s (%s)", strings.TrimSpace(string(f.Kind)+" "+f.Guard), f.ID),
			f.File,
			f.Line,
			[]report.Finding{f},
		)
		if c.Failure == nil {
			c.Skipped = &problem{Message: text.Standing(f) + ": " + text.Headline(f)}
		}
		cases = append(cases, c)
	}
	if r.Exit != report.ExitVerified && r.Exit != report.ExitFindings {
		c := newCase(r, "the run as a whole", "", 0, nil)
		c.Error = &problem{
			Message: text.Closing(r),
			Type:    text.Outcome(r),
			Text:    text.Lines(strings.Join(append([]string{text.Tally(r)}, r.Notes...), "\n")),
		}
		cases = append(cases, c)
	}
	return cases
}

// assign gives each finding to the entry of its guard. Declared guards may share a test, and then the entry
// with the finding's verdict, and best with its defect, takes it.
func assign(r *report.Report) (owned map[int][]report.Finding, loose []report.Finding) {
	owned, entries := map[int][]report.Finding{}, map[string][]int{}
	for i, g := range r.Guards {
		entries[g.ID] = append(entries[g.ID], i)
	}
	for _, f := range text.Ranked(r) {
		if len(entries[f.Guard]) == 0 {
			loose = append(loose, f)
			continue
		}
		fit := func(i int) int {
			switch g := r.Guards[i]; {
			case string(g.Verdict) != string(f.Kind):
				return 0
			case f.Defect != nil && slices.ContainsFunc(g.Trials, func(t report.Trial) bool { return t.Defect == *f.Defect }):
				return 2
			}
			return 1
		}
		best := slices.MaxFunc(
			entries[f.Guard],
			func(a, b int) int { return cmp.Or(fit(a)-fit(b), len(owned[b])-len(owned[a])) },
		)
		owned[best] = append(owned[best], f)
	}
	return owned, loose
}

func newCase(r *report.Report, name, file string, line int, findings []report.Finding) testcase {
	file = text.Printable(file)
	c := testcase{Name: text.Printable(name), Class: cmp.Or(file, "guardprobe"), File: file, Line: line}
	for _, f := range findings {
		account := fmt.Sprintf("%s: %s\n", text.Standing(f), text.Body(f))
		if f.File != "" {
			account = text.Printable(text.Place(f.File, f.Line)) + ": " + account
		}
		if f.Output != "" {
			account += text.Lines(f.Output) + "\n"
		}
		switch {
		case !text.Fails(r, f):
			c.Out += account
		case c.Failure == nil:
			c.Failure = &problem{Message: text.Headline(f), Type: text.Printable(string(f.Kind)), Text: account}
		default:
			c.Failure.Text += "\n" + account
		}
	}
	return c
}

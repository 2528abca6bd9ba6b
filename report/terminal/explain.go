package terminal

import (
	"fmt"
	"io"

	"github.com/fatih/color"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

// Explain prints all the evidence on each of the report's guards.
func Explain(w io.Writer, r *report.Report, opts Options) error {
	p := &printer{Options: opts}
	for _, g := range r.Guards {
		p.line("%s: %s", p.paint(g.ID+named(g), color.Bold), p.verdict(g))
		if g.Detail != "" {
			p.line("It %s.", g.Detail)
		}
		if g.Strength != "" {
			p.line("Its strength is %s: it notices %s.", string(g.Strength), text.Notices[g.Strength])
		}
		p.output(g.Output)
		p.gap()
		for _, a := range g.Assertions {
			p.assertion(a)
		}
		p.gap()
		for i, t := range g.Trials {
			p.trial(i, t)
		}
	}
	for _, f := range r.Findings {
		f.Output = ""
		p.finding(f)
	}
	for _, note := range r.Notes {
		p.line("%s", note)
	}
	_, err := io.WriteString(w, p.out.String())
	return err
}

func (p *printer) assertion(a report.Assertion) {
	shade, detail := color.FgYellow, ""
	switch {
	case a.Witness != nil:
		shade, detail = color.FgGreen, fmt.Sprintf(" (trial %d)", *a.Witness+1)
	case a.Status == report.AssertionDead:
		shade, detail = color.FgRed, " ("+a.Detail+")"
	case a.Detail != "" && a.Status != report.AssertionWaived:
		detail = " (" + a.Detail + ")"
	case a.Status == report.AssertionSetup:
		shade = color.Faint
	}
	p.line("  %s %s  %s%s", p.paint(fmt.Sprintf("%-8s", a.Status), shade), text.Place(a.File, a.Line), a.Text, detail)
}

func (p *printer) trial(i int, t report.Trial) {
	c := t.Controls
	p.line("  Trial %d (%s): %s", i+1, t.Defect.Kind, p.paint(string(t.Result), color.Bold))
	p.defect(t.Defect)
	p.output(t.Output)
	p.line("    baseline %s, landed %s, fresh %s, own-code %s, reached %s, restored %s",
		string(c.Baseline), string(c.Landed), string(c.Fresh), string(c.OwnCode), string(c.Reached), string(c.Restored))
	p.gap()
}

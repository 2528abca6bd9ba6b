// Package terminal writes a report for a person to read.
package terminal

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

// How much of a defect and of a test's output is shown without Verbose.
const (
	shownDiffLines   = 8
	shownOutputLines = 10
	shownFiles       = 6
	shownUnproven    = 20
)

// Options choose the look.
type Options struct {
	Color   bool
	Verbose bool // List every guard, and cut nothing short.
}

// Write prints what needs action as file:line, then one tally.
func Write(w io.Writer, r *report.Report, opts Options) error {
	p := &printer{Options: opts, approvable: r.Command == "review"}
	p.header(r)
	showsProofs := r.Command == "fix" || r.Command == "try" || r.Command == "history"
	for _, g := range r.Guards {
		if opts.Verbose || showsProofs && g.Verdict == report.Proven {
			p.line("%s %s", p.verdict(g), g.ID+named(g))
		}
	}
	p.firstProofs(r)
	p.selected(r.Review)
	p.gap()
	p.findings(p.mostTelling(r))
	for _, note := range r.Notes {
		p.line("%s", note)
	}
	p.gap()
	p.line("%s", text.Tally(r))
	if closing := text.Closing(r); closing != "" {
		p.line("%s", p.paint(closing, exitColor(r.Exit), color.Bold))
	}
	_, err := io.WriteString(w, p.out.String())
	return err
}

// Plain returns other people's text in a form that neither a terminal nor a CI runner obeys. Line breaks stay.
func Plain(s string) string { return text.Log(s) }

// A printer collects lines. Everything passes through line, which takes the control characters out of other people's
// text.
type printer struct {
	Options
	out        strings.Builder
	approvable bool
}

// painted is text that is safe already, and may hold colour codes.
type painted string

func (p *printer) line(format string, args ...any) {
	for i, arg := range args {
		if s, ok := arg.(string); ok {
			args[i] = text.Printable(s)
		}
	}
	p.out.WriteString(text.Inert(fmt.Sprintf(format, args...)) + "\n")
}

func (p *printer) gap() {
	if s := p.out.String(); s != "" && !strings.HasSuffix(s, "\n\n") {
		p.out.WriteString("\n")
	}
}

func (p *printer) paint(s string, attributes ...color.Attribute) painted {
	if !p.Color {
		return painted(text.Printable(s))
	}
	brush := color.New(attributes...)
	brush.EnableColor()
	return painted(brush.Sprint(text.Printable(s)))
}

func (p *printer) header(r *report.Report) {
	if r.Base != nil {
		p.line("Comparing %s with %s.", text.Tree(r.Subject), text.Tree(*r.Base))
	}
	if r.Fix != nil {
		p.files("reverted", r.Fix.Reverted)
		p.files("carried", r.Fix.Carried)
	}
	p.gap()
}

func (p *printer) files(label string, files []string) {
	if len(files) > shownFiles && !p.Verbose {
		files = append(files[:shownFiles:shownFiles], fmt.Sprintf("and %d more", len(files)-shownFiles))
	}
	if len(files) > 0 {
		p.line("  %-9s %s", label+":", strings.Join(files, ", "))
	}
}

// findings prints warnings first, so that errors end up next to the tally. A warning that comes by the dozen
// takes one line, up to a number, and a long defect is shown once. So is an error that took a whole file's tests.
func (p *printer) findings(findings []report.Finding) {
	shown, unproven := map[string]bool{}, 0
	findings = p.withoutEchoes(findings)
	for _, level := range []report.Level{report.LevelWarning, report.LevelError} {
		for _, f := range findings {
			if f.Level != level || f.Known && !p.Verbose {
				continue
			}
			if f.Approved {
				headline, _, _ := strings.Cut(f.Message, "\n")
				p.line("%s %s", p.paint(text.Place(f.File, f.Line)+": approved:", color.FgGreen), headline)
				continue
			}
			if p.approvable && f.Level == report.LevelError {
				f.Message += " To accept it as it is: --approve " + f.ID
			}
			if f.Kind == report.KindUnprovenAssertion && !p.Verbose {
				unproven++
				if unproven <= shownUnproven {
					headline, _, _ := strings.Cut(f.Message, "\n")
					p.line("%s %s", p.paint(text.Place(f.File, f.Line)+": warning:", color.FgYellow), headline)
				}
				continue
			}
			if f.Defect != nil && shown[f.Defect.Diff] && len(text.Changes(f.Defect.Diff)) > 2 {
				f.Defect = nil
				f.Message = introduction.ReplaceAllString(f.Message, " (shown above).$1")
			} else if f.Defect != nil {
				shown[f.Defect.Diff] = true
			}
			p.gap()
			p.finding(f)
		}
		if unproven > shownUnproven && level == report.LevelWarning {
			p.line("No defect fired %d more. --verbose lists them all.", unproven-shownUnproven)
		}
		if unproven > 0 && level == report.LevelWarning {
			p.line("`guardprobe explain TEST` shows what was tried on a test's assertions.")
		}
		p.gap()
	}
}

// introduction matches the colon that leads to a finding's defect, and the cure that follows that.
var introduction = regexp.MustCompile(`:(\n.*)$`)

func (p *printer) finding(f report.Finding) {
	lines := strings.Split(f.Message, "\n")
	place := p.paint(text.Place(cmp.Or(f.File, f.Guard), f.Line)+":", color.Bold, color.FgRed)
	if f.Level == report.LevelWarning {
		place = p.paint(text.Place(cmp.Or(f.File, f.Guard), f.Line)+": warning:", color.Bold, color.FgYellow)
	}
	p.line("%s %s", place, lines[0])
	for _, line := range lines[1:max(1, len(lines)-1)] {
		p.line("    %s", line)
	}
	if f.Defect != nil {
		p.defect(*f.Defect)
	}
	p.output(f.Output)
	if len(lines) > 1 {
		p.line("    %s", lines[len(lines)-1])
	}
	p.gap()
}

func (p *printer) defect(d report.Defect) {
	changes := text.Changes(d.Diff)
	shown := changes
	if !p.Verbose {
		shown = changes[:min(len(changes), shownDiffLines)]
	}
	width := 0
	for _, c := range shown {
		width = max(width, len(c.Place))
	}
	for _, c := range shown {
		shade := color.FgGreen
		if c.Sign == '-' {
			shade = color.FgRed
		}
		p.line("      %-*s  %s", width, c.Place, p.paint(string(c.Sign)+" "+c.Text, shade))
	}
	if len(shown) < len(changes) {
		p.line("      %s", p.paint(fmt.Sprintf("and %d more changed lines", len(changes)-len(shown)), color.Faint))
	}
}

func (p *printer) output(output string) {
	output = strings.TrimRight(output, " \t\r\n")
	if output == "" {
		return
	}
	lines := strings.Split(output, "\n")
	if len(lines) > shownOutputLines && !p.Verbose {
		half := shownOutputLines / 2 // The start names what failed, and the end says why.
		lines = slices.Concat(lines[:half], []string{"..."}, lines[len(lines)-half:])
	}
	for _, line := range lines {
		p.line("      %s", p.paint("| "+strings.TrimRight(line, "\r"), color.Faint))
	}
}

func (p *printer) verdict(g report.Guard) painted {
	shade := color.FgRed
	switch g.Verdict {
	case report.Proven:
		shade = color.FgGreen
	case report.Inconclusive, report.Waived:
		shade = color.FgYellow
	}
	return p.paint(text.Verdict(g), shade)
}

func named(g report.Guard) string {
	if strings.HasSuffix(g.ID, g.Name) {
		return ""
	}
	return " (" + g.Name + ")"
}

func exitColor(exit int) color.Attribute {
	switch exit {
	case report.ExitVerified:
		return color.FgGreen
	case report.ExitFindings:
		return color.FgRed
	}
	return color.FgYellow
}

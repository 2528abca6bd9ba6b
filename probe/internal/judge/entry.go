package judge

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// keptOutput bounds the output that the report holds for one run.
const keptOutput = 4000

// A Policy says how much a guard's verdict matters to the command.
type Policy struct {
	Required    bool        // Anything but proven or waived leaves the run unverified.
	Undone      bool        // The defect is a change undone, which not every test has to notice.
	Excuse      string      // If set, the finding is only a warning, and this says why.
	Waiver      string      // Why the guard is excused, if it is.
	Place       model.Place // Where to point for a guard that has no file of its own.
	FindingOnly bool        // The guard has an entry from another step.
}

// Record adds a case's entry, and its finding unless it is proven or waived.
func (b *Builder) Record(tree inject.Tree, c Case, policy Policy) {
	if policy.Waiver != "" {
		c = c.Waived()
	}
	guard := entry(tree, c)
	seen, cure := explain(c)
	guard.Detail = seen
	if c.Verdict == report.Waived {
		guard.Detail = "is waived: " + policy.Waiver
	}
	if !policy.FindingOnly {
		b.addEntry(guard)
	}
	if c.Verdict == report.Proven || c.Verdict == report.Waived {
		return
	}
	finding := report.Finding{
		Kind:    report.Kind(c.Verdict),
		Guard:   guard.ID,
		File:    cmp.Or(guard.File, policy.Place.File),
		Line:    cmp.Or(guard.Line, policy.Place.Line),
		Message: Title(guard) + " " + seen + "\n" + cmp.Or(policy.Excuse, cure),
		Output:  guard.Output,
	}
	if policy.Excuse != "" || policy.Undone && c.Verdict == report.Blind {
		finding.Level = report.LevelWarning
	}
	if c.Trial >= 0 {
		decisive := guard.Trials[c.Trial]
		if decisive.Defect.Diff != "" {
			finding.Defect = &decisive.Defect
		}
		if decisive.Result != report.ResultPass {
			finding.Output = cmp.Or(finding.Output, decisive.Output)
		}
	}
	if b.find(finding, guard.Name+" "+string(c.Reason)) && policy.Required {
		b.Unverified()
	}
}

// Title is how a message refers to a guard.
func Title(guard report.Guard) string {
	name := cmp.Or(strings.TrimPrefix(guard.ID, guard.File+"::"), guard.File)
	if guard.Name == "" || strings.HasSuffix(guard.ID, guard.Name) {
		return name
	}
	return guard.Name + " (" + name + ")"
}

// entry returns a case as the report holds it.
func entry(tree inject.Tree, c Case) report.Guard {
	guard := report.Guard{
		ID:      c.Guard.ID(),
		Name:    c.Guard.Title,
		File:    c.Guard.File,
		Line:    c.Guard.Line,
		Verdict: c.Verdict,
		Reason:  c.Reason,
		Trials:  []report.Trial{},
	}
	baseline := evidence(c.Record).Clean
	cleanRuns := slices.Clone(baseline)
	for _, t := range c.Standing {
		trial := report.Trial{
			Defect:   describeTried(tree, t.Defect),
			Result:   t.Result(),
			Controls: controls.Check(baseline, t.Trial),
		}
		if len(t.Injected) > 0 {
			trial.Output = shorten(lastWith(t.Result(), t.Injected).Output)
			trial.DefectRuns, trial.CleanRuns = len(t.Injected), len(baseline)+len(t.Between)
		}
		if t.Restored != nil {
			trial.CleanRuns++
		}
		guard.Trials = append(guard.Trials, trial)
		cleanRuns = append(cleanRuns, t.Recheck...)
	}
	if i := slices.IndexFunc(cleanRuns, func(r controls.Run) bool { return r.Result != report.ResultPass }); i >= 0 {
		guard.Output = shorten(cleanRuns[i].Output)
	}
	return guard
}

// lastWith returns the last of some runs that had a result.
func lastWith(result report.Result, runs []controls.Run) (last controls.Run) {
	for _, run := range runs {
		if run.Result == result {
			last = run
		}
	}
	return last
}

// describe returns a defect as the report holds it. One that cannot be applied has no diff.
func describe(tree inject.Tree, d inject.Defect, generated bool) report.Defect {
	out := report.Defect{Kind: d.Kind}
	if generated {
		out.Operator = model.OperationOf(d.Kind).Name
	}
	if len(d.Edits) == 0 {
		return out
	}
	first := d.Edits[0]
	data, _ := tree.ReadFile(first.File)
	out.Diff, _ = d.Diff(tree)
	out.File, out.Line = first.File, 1+bytes.Count(data[:min(first.Start, len(data))], []byte("\n"))
	return out
}

func describeCandidate(tree inject.Tree, candidate *model.Candidate) *report.Defect {
	if candidate == nil {
		return nil
	}
	return new(describeTried(tree, model.Defect{Defect: candidate.Edits(), Candidate: *candidate}))
}

// describeTried shows a generated defect as a person would write it.
func describeTried(tree inject.Tree, d model.Defect) report.Defect {
	out := describe(tree, d.Defect, d.Generated())
	if d.Generated() && d.Candidate.Readable != nil {
		out.Diff, _ = d.Candidate.Readable(d.Candidate.Payload).Diff(tree)
	}
	return out
}

// identity returns the changes of a generated defect as it runs. Fingerprints must not depend on how it is shown.
func identity(tree inject.Tree, candidate model.Candidate) string {
	return changes(describe(tree, candidate.Edits(), true).Diff)
}

// changes returns a diff's added and removed lines, which identify it wherever it stands.
func changes(diff string) string {
	var lines strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] == '+' || line[0] == '-' {
			lines.WriteString(line)
		}
	}
	return lines.String()
}

// shorten keeps the start and the end of long output, without its colours.
func shorten(output string) string {
	output = model.Uncoloured(output)
	if len(output) > keptOutput {
		output = output[:keptOutput*3/4] + "\n[output cut]\n" + output[len(output)-keptOutput/4:]
	}
	return strings.ToValidUTF8(output, "?")
}

package tools

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report/terminal"
)

type tryInput struct {
	File    string   `json:"file,omitempty" jsonschema:"the file to break"`
	Find    string   `json:"find,omitempty" jsonschema:"a text that occurs exactly once in the file"`
	Replace string   `json:"replace,omitempty" jsonschema:"what to put in its place; without it, the text is deleted"`
	Gut     string   `json:"gut,omitempty" jsonschema:"a function of the file that is to return zero values"`
	Patch   string   `json:"patch,omitempty" jsonschema:"a unified diff"`
	Tests   []string `json:"tests,omitempty" jsonschema:"test ids; by default the tests that reach the defect"`
}

func try(ctx context.Context, options probe.Options, in tryInput) (summary, error) {
	return summarize(probe.Try(ctx, probe.TryOptions{
		Options: options,
		File:    in.File,
		Find:    in.Find,
		Replace: in.Replace,
		Gut:     in.Gut,
		Patch:   []byte(in.Patch),
		Tests:   in.Tests,
	}))
}

type limit struct {
	Seconds uint32 `json:"budget_seconds,omitempty" jsonschema:"stop after this long, and say what is left"`
}

func (l limit) budget() time.Duration { return time.Duration(l.Seconds) * time.Second }

type auditInput struct {
	Paths []string `json:"paths,omitempty" jsonschema:"only the tests in these files and folders"`
	Tests []string `json:"tests,omitempty" jsonschema:"only the tests with these ids"`
	Since string   `json:"since,omitempty" jsonschema:"only the tests touched since this revision"`
	limit
}

func audit(ctx context.Context, options probe.Options, in auditInput) (summary, error) {
	return summarize(probe.Audit(ctx, probe.AuditOptions{
		Options: options,
		Paths:   in.Paths,
		Tests:   in.Tests,
		Since:   in.Since,
		Budget:  in.budget(),
	}))
}

type fixInput struct {
	Rev   string   `json:"rev,omitempty" jsonschema:"the commit; by default uncommitted work, or else HEAD"`
	Base  string   `json:"base,omitempty" jsonschema:"the revision that has the previous source"`
	Tests []string `json:"tests,omitempty" jsonschema:"test ids; by default the tests that the change touched"`
	limit
}

func fix(ctx context.Context, options probe.Options, in fixInput) (summary, error) {
	return summarize(probe.Fix(ctx, probe.FixOptions{
		Options: options,
		Rev:     in.Rev,
		Base:    in.Base,
		Tests:   in.Tests,
		Budget:  in.budget(),
	}))
}

type reviewInput struct {
	Rev  string `json:"rev,omitempty" jsonschema:"the commit; by default uncommitted work, or else HEAD"`
	Base string `json:"base,omitempty" jsonschema:"the branch to merge into; by default the default branch"`
	limit
}

func review(ctx context.Context, options probe.Options, in reviewInput) (summary, error) {
	opts := probe.ReviewOptions{Options: options, Rev: in.Rev, Base: in.Base, Budget: in.budget()}
	return summarize(probe.Review(ctx, opts))
}

type explainInput struct {
	Test string `json:"test" jsonschema:"a test's id, or a unique end of it"`
}

type explanation struct {
	Evidence string `json:"evidence"`
}

func explain(ctx context.Context, options probe.Options, in explainInput) (explanation, error) {
	r, err := probe.Explain(ctx, options, in.Test)
	if err != nil {
		return explanation{}, err
	}
	var text strings.Builder
	err = terminal.Explain(&text, r, terminal.Options{})
	return explanation{cut(text.String(), longestEvidence)}, err
}

type listInput struct {
	Containing string `json:"containing,omitempty" jsonschema:"only the ids that hold this text"`
}

type listing struct {
	Tests []string `json:"tests,omitempty"`
	More  int      `json:"more,omitempty" jsonschema:"how many ids are left out"`
}

func list(ctx context.Context, options probe.Options, in listInput) (l listing, err error) {
	ids, err := probe.List(ctx, options)
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.Contains(id, in.Containing) })
	l.Tests, l.More = first(ids, mostIDs)
	return l, err
}

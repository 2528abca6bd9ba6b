package js

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

//go:embed scripts/outline.js
var outlineScript string

// An outline is what the defects need to know about one file.
type outline struct {
	plan.File
	Slots []plan.Slot
}

// outlines reads files in one process.
func (p Parser) outlines(ctx context.Context, files ...inject.File) (outlines []outline, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	err = p.Run(ctx, outlineScript, sources(files), &outlines)
	for i := range outlines {
		outlines[i].Path, outlines[i].Data = files[i].Path, files[i].Data
	}
	return outlines, err
}

func sources(files []inject.File) []Source {
	all := make([]Source, len(files))
	for i, f := range files {
		all[i] = NewSource(f.Path, f.Data)
	}
	return all
}

const digestScript = `const main = eachSource(({ program }) => digest([program.directives, program.body]));`

// digests are equal for code that differs only in layout, comments and types, and empty for code that does not parse.
func (p Parser) digests(ctx context.Context, files ...inject.File) (all []string, err error) {
	err = p.Run(ctx, digestScript, sources(files), &all)
	return all, err
}

// language returns the parser as the plan of a revert needs it.
func (p Parser) language(ctx context.Context) plan.Language {
	outline := func(files []inject.File, _ int) (listed []*plan.File, err error) {
		outlines, err := p.outlines(ctx, files...)
		for _, o := range outlines {
			listed = append(listed, &o.File)
		}
		return listed, err
	}
	digests := func(files []inject.File) ([]string, error) { return p.digests(ctx, files...) }
	return plan.Language{IsCode: isCodeFile, Outline: outline, Digests: digests, OldImports: oldImports}
}

// Rejects returns the first syntax error in these files, or "". A file that the parser can't read
// in the clean tree either is left to the project's own tools.
func (p Parser) Rejects(ctx context.Context, clean inject.Tree, files []inject.File) (string, error) {
	var pairs []inject.File
	for _, f := range files {
		before, err := inject.Read(clean, f.Path)
		if err != nil {
			return "", err
		}
		if isCodeFile(f) {
			pairs = append(pairs, before, f)
		}
	}
	outlines, err := p.outlines(ctx, pairs...)
	for i := 0; i < len(outlines); i += 2 {
		if outlines[i].Error == "" && outlines[i+1].Error != "" {
			return fmt.Sprintf("%s: %s", pairs[i].Path, outlines[i+1].Error), nil
		}
	}
	return "", err
}

// SameCode reports whether two forms of a file differ only in layout, comments and types.
func (p Parser) SameCode(ctx context.Context, before, after inject.File) (bool, error) {
	digests, err := p.digests(ctx, before, after)
	return err == nil && digests[0] != "" && digests[0] == digests[1], err
}

// isCodeFile is false for links, and for declaration files, which never run.
func isCodeFile(f inject.File) bool {
	declares := strings.HasSuffix(strings.TrimRight(f.Path, "cmts"), ".d.")
	return !f.Absent && f.Mode.IsRegular() && IsCode(f.Path) && !declares
}

package js

import (
	"context"
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// WiderRuns asks for the project's own command where a runner takes several files in one process, and where the change
// could reach a test in the guarded code's own file.
func (l *language) WiderRuns(
	_ context.Context, _ *lang.Copy, change lang.Change, affected []model.Test,
) (runs []lang.WiderRun, err error) {
	for _, file := range l.testFiles() {
		s := l.setupOf(file)
		isNeighbour := func(test model.Test) bool {
			return test.File != file && l.Owns(test.File) && l.setupOf(test.File).key() == s.key()
		}
		loads := func(changed string) bool {
			closure, _ := l.index.Closure(file)
			return slices.Contains(closure, changed)
		}
		switch {
		case (s.kind == kindMocha || s.kind == kindBun) && slices.ContainsFunc(affected, isNeighbour):
			runs = append(runs, lang.WiderRun{File: file, Why: "it runs all files in one process", Stands: lang.InPlace})
		case l.testsItself(file) && slices.ContainsFunc(change.Source, loads):
			runs = append(runs, lang.WiderRun{File: file, Why: "it runs the tests within " + file, Stands: lang.InPlace})
		}
	}
	for _, file := range lang.Where(change.Source, l.Owns) {
		hadTests := inSourceBlock.MatchString(lang.Content(change.Base, file))
		if hadTests && lang.Has(l.Tree, ".", file) && !l.testsItself(file) {
			runs = append(runs, lang.WiderRun{File: file, Why: "it ran the tests within " + file, Stands: lang.InPlace})
		}
	}
	return runs, nil
}

// inSourceBlock matches the tests that vitest runs within a file of the source, as formatters lay them out.
var inSourceBlock = regexp.MustCompile(`(?ms)^if \(import\.meta\.vitest\b.*?^\}`)

// ownVariable matches a name that a block declares.
var ownVariable = regexp.MustCompile(`\b(?:const|let|var)\s+(\w+)`)

// WithOldTests puts back the blocks of tests within a file of the source.
func (l *language) WithOldTests(file lang.Edited) string {
	if !l.Owns(file.Path) {
		return file.Now
	}
	standAlone := func(block string) string { return "\n" + block + "\n" }
	return file.WithOldInlines(inSourceBlocks, standAlone)
}

func inSourceBlocks(text string) (blocks []lang.Inline) {
	for _, at := range inSourceBlock.FindAllStringIndex(text, -1) {
		code := text[at[0]:at[1]]
		blocks = append(blocks, lang.Inline{Start: at[0], End: at[1], Code: code, Own: lang.Variables(ownVariable, code)})
	}
	return blocks
}

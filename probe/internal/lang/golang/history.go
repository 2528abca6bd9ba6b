package golang

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/syntax"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A reversal is one step's defect, and the tests that it had to leave out.
type reversal struct {
	lang.Reversal
	leftOut map[string]bool
}

func (l *language) Gut(_ context.Context, _ *lang.Copy, file, name string) (inject.Defect, error) {
	return golang.Gut(l.Tree, file, name)
}

// OldFiles gives dependencies their old versions back too, but keeps what the tests may need of go.mod.
func (l *language) OldFiles(change lang.Change, _ []string) (inject.Defect, error) {
	return golang.OldFiles(l.change(change, ""))
}

func (l *language) Parts(_ context.Context, _ *lang.Copy, change lang.Change) ([]inject.Defect, error) {
	return golang.Parts(l.change(change, ""))
}

func (l *language) change(change lang.Change, dir string) golang.Change {
	return golang.Change{Subject: l.Tree, Base: change.Base, Source: change.Source, Package: dir}
}

// Undo returns one step's defect. Tests of one package share it where they can, and so share its build.
func (l *language) Undo(
	ctx context.Context, c *lang.Copy, change lang.Change, test model.Test, step lang.Step,
) (lang.Reversal, error) {
	top, dir := cmp.Or(test.Holder, test.Name), folderOf(test)
	suite, spec := specOf(l.suitesOf(dir), test)
	needed := []string{top}
	if spec != nil {
		needed = []string{fmt.Sprintf("%s:%d", spec.File, spec.Line)}
	}
	for _, runner := range suite.Runners {
		needed = append(needed, runner.Name)
	}
	w, err := l.workspace(ctx, c, dir)
	if err != nil {
		return lang.Reversal{}, err
	}
	key := fmt.Sprintf("%p %d %q %q", change.Base, step, dir, change.Source)
	if step == lang.OldBodies {
		key += top
	}
	r, err := l.reversals.Get(key, func() (r reversal, err error) {
		switch undone := l.change(change, dir); step {
		case lang.OldSource:
			r.Defect, r.leftOut, err = golang.OldSource(ctx, w, undone)
		case lang.OldBodies:
			r.Defect, r.Partial, err = golang.OldBodies(ctx, w, undone, needed)
		case lang.GutNew:
			r.Defect, err = golang.GutNew(undone)
		}
		return r, err
	})
	isLeftOut := func(name string) bool { return r.leftOut[name] }
	if slices.ContainsFunc(needed, isLeftOut) || spec != nil && l.loses(r, test) {
		return lang.Reversal{}, err
	}
	return r.Reversal, err
}

// loses reports whether a reversal takes a spec away, or a namesake, whose number would then pass to another.
func (l *language) loses(r reversal, test model.Test) bool {
	files, _ := r.Apply(l.Tree)
	stem, _, _ := strings.Cut(test.Name, "#")
	namesakes := func(suites []syntax.Suite) (n int) {
		for _, suite := range suites {
			n += len(lang.Where(suite.Specs, func(spec syntax.Spec) bool {
				return spec.Name == stem || strings.HasPrefix(spec.Name, stem+"#")
			}))
		}
		return n
	}
	return namesakes(l.suitesUnder(files, folderOf(test))) < namesakes(l.suitesOf(folderOf(test)))
}

var (
	noName    = regexp.MustCompile(`\.go:\d+:\d+: (?:undefined: (?:\w+\.)?(\w+)|\S+\.(\w+) undefined \()`)
	noPackage = regexp.MustCompile(`.*(directory not found|no Go files in|no required module provides|is not in std|` +
		`matched no packages|\.go: no such file).*`)
)

// missingNames returns what a go command that the test itself started could not find: declarations, and the files that
// the defect removes, without their extensions. That is a build error by another road.
func missingNames(c *lang.Copy, output string) []string {
	if len(c.Defect) == 0 {
		return nil
	}
	names := lang.Names(noName, output)
	for _, line := range noPackage.FindAllString(output, -1) {
		for _, f := range c.Defect {
			dir, file := path.Dir(f.Path), path.Base(f.Path)
			named := dir != "." && strings.Contains(line, "/"+path.Base(dir)) || strings.Contains(line, file)
			if stem, isCode := strings.CutSuffix(file, ".go"); f.Absent && isCode && named {
				names = append(names, stem)
			}
		}
	}
	return names
}

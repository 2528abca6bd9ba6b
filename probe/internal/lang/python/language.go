// Package python runs Python tests with the project's own pytest or manage.py, or with unittest.
package python

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A language is Python in one project.
type language struct {
	lang.Project
	layout     func() *layout
	coroutines func() map[string]bool

	interpreters lang.Memo[string, *interpreter] // By project folder.
	installed    lang.Memo[string, []byte]       // What install gave, by the store of a copy.
	listings     lang.Memo[string, []model.Test] // By project folder.
	reversals    lang.Memo[string, lang.Reversal]
	findable     lang.Memo[runner, string]
	collected    sync.Map // By project folder, the modules of its own that listing its tests has imported.
	stalled      sync.Map // The project folders in which the time limit stopped that.
	servers      warm.Forkers
}

// New returns Python for a project, or nil if it has no Python files.
func New(project lang.Project) lang.Language {
	if !slices.ContainsFunc(project.Tree.Paths(), isOwnCode) {
		return nil
	}
	l := &language{Project: project, layout: sync.OnceValue(func() *layout { return readLayout(project.Tree) })}
	l.coroutines = sync.OnceValue(l.findCoroutines)
	return l
}

// Owns reports whether the file is Python code.
func (l *language) Owns(file string) bool { return strings.HasSuffix(file, ".py") }

// Side places Python files, and the data in the folders of tests.
func (l *language) Side(file string) model.Side {
	switch {
	case path.Base(file) == "conftest.py", l.Owns(file) && l.layout().namedAsTest(file), l.layout().inTestFolder(file):
		return model.TestSide
	case l.layout().isPlugin(file), l.layout().isDoctest(file), l.isDataOfTests(file):
		return model.TestSide
	case l.Owns(file):
		return model.SourceSide
	}
	return model.Unknown
}

// isDataOfTests reports a file in a folder that is named after a module of tests. Plug-ins keep its snapshots there.
func (l *language) isDataOfTests(file string) bool {
	return !l.Owns(file) && slices.ContainsFunc(lang.Upward(path.Dir(file)), func(dir string) bool {
		return lang.Has(l.Tree, ".", dir+".py") && l.layout().namedAsTest(dir+".py")
	})
}

var importsFactories = regexp.MustCompile(`(?m)^\s*(import|from) (factory|model_bakery|polyfactory)\b`)

// MayServeTests reports a file that has factories, or tests for others to take in.
func (l *language) MayServeTests(file string) bool {
	return l.hasFactories(file) || l.onlyLendsTests(file)
}

// hasFactories reports a file that imports a library of factories, in a project that has no module of that name.
func (l *language) hasFactories(file string) bool {
	imports := importsFactories.FindAllStringSubmatch(lang.Content(l.Tree, file), -1)
	return slices.ContainsFunc(imports, func(match []string) bool {
		return !slices.ContainsFunc(l.Tree.Paths(), func(own string) bool {
			return isOwnCode(own) && (path.Base(own) == match[2]+".py" || lang.InFolder(own, match[2]))
		})
	})
}

// Within returns one row of a parametrized test.
func (l *language) Within(parent model.Test, rest string) (model.Test, bool) {
	if !strings.HasPrefix(rest, "[") || !strings.HasSuffix(rest, "]") {
		return parent, false
	}
	parent.Holder = parent.Name
	parent.Name += rest
	return parent, true
}

// Foreign has nothing to know in advance: imports are turned to the copy, and markers show whether that worked.
func (l *language) Foreign(context.Context, *lang.Copy, model.Test) (twin bool, why string) {
	return false, "the test never imported the injected file, so it may be about other code; if it uses an " +
		"installed package with compiled parts, install that with `pip install -e`, and if it starts Python with " +
		"-I or -E, drop that flag"
}

// Gut makes one function return a zero value.
func (l *language) Gut(ctx context.Context, c *lang.Copy, file, name string) (inject.Defect, error) {
	return python.Gut(ctx, l.parser(c, file), l.Tree, file, name)
}

// Mark adds markers to a defect.
func (l *language) Mark(ctx context.Context, c *lang.Copy, d inject.Defect, dir string) (inject.Defect, bool, error) {
	if len(d.Edits) == 0 {
		return d, false, nil
	}
	return python.Mark(ctx, l.parser(c, d.Edits[0].File), l.Tree, d, dir)
}

// Rejects returns the complaint about a defect's file that does not compile. Without an interpreter there is none.
func (l *language) Rejects(ctx context.Context, c *lang.Copy, _ lang.Scope) (string, error) {
	i := slices.IndexFunc(c.Defect, func(f inject.File) bool { return l.Owns(f.Path) })
	if i < 0 {
		return "", nil
	}
	complaint, _ := python.Rejects(ctx, l.parser(c, c.Defect[i].Path), c.Defect)
	return complaint, ctx.Err()
}

// code returns the project's Python files of one side.
func (l *language) code(side model.Side) []string {
	return lang.Where(l.Tree.Paths(), func(file string) bool { return isOwnCode(file) && l.SideOf(file) == side })
}

package syntax_test

import (
	"context"
	"fmt"
	"go/ast"
	"go/importer"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/syntax"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

const (
	testFile   = "shop_test.go"
	assertPath = "github.com/stretchr/testify/assert"
)

var standardLibrary = importer.Default()

// libraryImporter has a stand-in for testify, and the real standard library.
type libraryImporter struct{ assert *types.Package }

func (i libraryImporter) Import(path string) (*types.Package, error) {
	if path == assertPath {
		return i.assert, nil
	}
	return standardLibrary.Import(path)
}

// outliner has the outline of one file.
type outliner struct{ syntax.Source }

func (o outliner) Outline(context.Context, *lang.Copy, lang.Tree, []string) ([]*model.File, error) {
	return []*model.File{o.Source.Outline()}, nil
}

// load reads one of the fixture's test files beside the shop, and returns its text and its guards.
func load(t *testing.T, section string) (string, []*model.Profile) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/shop.txtar")
	if err != nil {
		t.Fatal(err)
	}
	sections := map[string]string{}
	for _, f := range archive.Files {
		sections[f.Name] = string(f.Data)
	}
	tree := memtree.Tree{"assert/a.go": sections["assert"], "shop.go": sections["shop"], testFile: sections[section]}
	files := source.NewIndex(tree)
	tests := syntax.Source{File: files.File(testFile), Index: files, TestSide: map[string]bool{testFile: true}}
	tests.Guarded = map[string]bool{"Add": true}
	tests.Info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{},
		Defs:  map[*ast.Ident]types.Object{},
		Uses:  map[*ast.Ident]types.Object{},
	}
	config := types.Config{IgnoreFuncBodies: true}
	assert, _ := config.Check(assertPath, tests.Fset, []*ast.File{files.File("assert/a.go").AST}, nil)
	config = types.Config{Importer: libraryImporter{assert}}
	shop, err := config.Check("shop", tests.Fset, []*ast.File{files.File("shop.go").AST, tests.AST}, tests.Info)
	if err != nil {
		t.Fatal(err)
	}
	tests.Home = func(object types.Object) string {
		if object.Pkg() != shop {
			return ""
		}
		return tests.Fset.File(object.Pos()).Name()
	}
	sides := map[string]model.Side{testFile: model.TestSide}
	index := outline.NewIndex(tree, outliner{tests}, func(file string) model.Side { return sides[file] })
	if err := index.Load(t.Context(), nil, testFile); err != nil {
		t.Fatal(err)
	}
	var listed []model.Test
	for _, test := range tests.Tests() {
		if !test.Row {
			listed = append(listed, test.Test)
		}
	}
	return sections[section], outline.NewReader(index).Profiles(listed)
}

// expectMarks compares what was found on each line with the line's "//=" comment.
// A missing mark and a surplus one both fail.
func expectMarks(t *testing.T, text string, got map[int]string) {
	t.Helper()
	for i, line := range strings.Split(text, "\n") {
		if code, want, _ := strings.Cut(line, " //= "); got[i+1] != want {
			t.Errorf("line %d is %q, want %q: %s", i+1, got[i+1], want, strings.TrimSpace(code))
		}
	}
}

func marks(flags map[string]bool) string {
	var set []string
	for name, on := range flags {
		if on {
			set = append(set, name)
		}
	}
	slices.Sort(set)
	return strings.Join(set, " ")
}

func TestAssertionsAreToldFromSetUpAndSuspectChecks(t *testing.T) {
	for _, section := range []string{"live", "setup", "dead"} {
		t.Run(section, func(t *testing.T) {
			text, guards := load(t, section)
			got := map[int]string{}
			for _, g := range guards {
				for _, c := range g.Checks {
					got[c.Line] = strings.TrimSpace(c.Suspicion.Rule + " " + marks(map[string]bool{
						"live":                     !c.Setup && c.Suspicion.Rule == "",
						"setup":                    c.Setup,
						fmt.Sprint("bans", c.Bans): c.Bans != nil,
					}))
				}
			}
			expectMarks(t, text, got)
		})
	}
}

func TestGuardsAreFoundWithTheirTraits(t *testing.T) {
	text, guards := load(t, "guards")
	got := map[int]string{}
	for _, g := range guards {
		got[g.Place.Line] = strings.TrimSpace(g.Name + " " + marks(map[string]bool{
			"opaque":   g.Opaque,
			"crash":    g.CrashGuard,
			"gated":    g.Gated,
			"hidden":   len(g.Hidden) > 0,
			"compiles": len(g.Checks) > 0 && g.Checks[0].Form == model.Compiles,
		}))
		for _, rows := range g.Duplicates {
			got[rows[1].Line] = fmt.Sprint("twin ", rows[1].Line-rows[0].Line)
		}
	}
	expectMarks(t, text, got)
}

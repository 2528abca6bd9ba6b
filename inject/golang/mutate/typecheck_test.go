package mutate

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/go/packages"

	"github.com/guardprobe/guardprobe/inject"
)

const switchSource = `package hook
var GuardprobeSite, GuardprobeVariant, GuardprobeNumber int
var GuardprobeText string
func GuardprobeAt(site int) int
func GuardprobeExtra() string
func GuardprobeError() error`

// A specimen is one file, with what it takes to type-check other versions of it.
type specimen struct {
	*File
	others  []*ast.File
	imports types.Importer
	version string
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// complaint returns the first error that a version of the file has, or "".
func (s specimen) complaint(data []byte) (first string) {
	file, err := parser.ParseFile(s.Fset, "changed.go", data, parser.SkipObjectResolution)
	if err != nil {
		return err.Error()
	}
	config := types.Config{GoVersion: s.version, Importer: importerFunc(s.withSwitch), Error: func(err error) {
		if first == "" && strings.HasPrefix(err.Error(), "changed.go") {
			first = err.Error()
		}
	}}
	_, _ = config.Check(s.Package.Path(), s.Fset, append(slices.Clone(s.others), file), nil)
	return first
}

func (s specimen) withSwitch(path string) (*types.Package, error) {
	if path != "hook" {
		return s.imports.Import(path)
	}
	file, _ := parser.ParseFile(s.Fset, "hook.go", switchSource, 0)
	return (&types.Config{IgnoreFuncBodies: true}).Check(path, s.Fset, []*ast.File{file}, nil)
}

func (s specimen) edited(t *testing.T, m Mutant, payload string) string {
	t.Helper()
	clean := oneFile{fstest.MapFS{s.Path: {Data: s.Data}}}
	files, err := m.Defect(payload).Apply(clean)
	if err != nil || len(files) != 1 {
		t.Fatalf("%s:%d: %s changes %d files: %v", s.Path, m.Line, m.Kind, len(files), err)
	}
	if undone, err := undo(clean, m.Defect(payload), files); err != nil || undone != string(s.Data) {
		t.Errorf("%s:%d: the diff of %s, applied backwards, does not give the file back: %v", s.Path, m.Line, m.Kind, err)
	}
	return string(files[0].Data)
}

// undo applies a defect's diff backwards to the files that it changed.
func undo(clean inject.Tree, d inject.Defect, changed []inject.File) (string, error) {
	diff, err := d.Diff(clean)
	if err != nil {
		return "", err
	}
	broken := inject.Over(clean, changed...)
	back, err := inject.Patch(broken, []byte(diff), true, func(string) bool { return true })
	if err != nil {
		return "", err
	}
	files, err := back.Apply(broken)
	if len(files) != 1 {
		return "", err
	}
	return string(files[0].Data), nil
}

// checkAll type-checks the switchable file and these plain defects, and sees that none of them moves a line.
func (s specimen) checkAll(t *testing.T, mutants []Mutant) {
	t.Helper()
	lines := strings.Count(string(s.Data), "\n")
	switched := s.Switchable("hook", 0, nil)
	if complaint := s.complaint(switched); complaint != "" {
		t.Errorf("%s: the switchable file does not compile: %s", s.Path, complaint)
	}
	if got := strings.Count(string(switched), "\n"); got != lines+2 {
		t.Errorf("%s: the switchable file has %d lines, want %d and two at its end", s.Path, got, lines)
	}
	for _, m := range mutants {
		if m.Site == 0 {
			continue // Whether a changed constant compiles depends on its every use.
		}
		data := s.edited(t, m, "")
		if complaint := s.complaint([]byte(data)); complaint != "" {
			t.Errorf("%s:%d: %s: %s\n%s", s.Path, m.Line, m.Kind, complaint, strings.Split(data, "\n")[m.Line-1])
		} else if got := strings.Count(data, "\n"); got != lines {
			t.Errorf("%s:%d: %s makes %d lines of %d", s.Path, m.Line, m.Kind, got, lines)
		}
		if readable := m.Readable("").Edits[0].Text; s.complaint([]byte(readable)) != "" {
			t.Errorf("%s:%d: %s, as it is shown: %s\n%s", s.Path, m.Line, m.Kind, s.complaint([]byte(readable)), readable)
		}
	}
}

var standardLibrary = importer.Default()

func newSpecimen(t *testing.T, code, version string) specimen {
	t.Helper()
	src := Source{Path: "p.go", Data: []byte(code), Fset: token.NewFileSet(), Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	var err error
	if src.File, err = parser.ParseFile(src.Fset, src.Path, code, parser.ParseComments); err != nil {
		t.Fatal(err)
	}
	config := types.Config{Importer: standardLibrary, GoVersion: version}
	if src.Package, err = config.Check("p", src.Fset, []*ast.File{src.File}, src.Info); err != nil {
		t.Fatal(err)
	}
	return specimen{File: New(src), imports: standardLibrary, version: version}
}

func TestEveryDefectOfAwkwardCodeCompilesAndMovesNoLine(t *testing.T) {
	data, err := os.ReadFile("testdata/awkward.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split(string(data), "\n-- ")[1:] {
		header, code, _ := strings.Cut(section, " --\n")
		version, name, _ := strings.Cut(header, " ")
		t.Run(name, func(t *testing.T) {
			s := newSpecimen(t, "package p\n"+code+"\n", version)
			if len(s.Mutants) == 0 {
				t.Fatal("it has no defects")
			}
			s.checkAll(t, s.Mutants)
		})
	}
}

// TestDefectsOfRealPackagesCompile tries a seeded sample of the defects in one small package of the standard library,
// or in the packages that $GUARDPROBE_TYPECHECK names.
func TestDefectsOfRealPackagesCompile(t *testing.T) {
	const perFile = 120
	patterns := strings.Fields(os.Getenv("GUARDPROBE_TYPECHECK"))
	if len(patterns) == 0 {
		patterns = []string{"container/list"}
	}
	mode := packages.LoadSyntax &^ packages.NeedTypesSizes
	loaded, err := packages.Load(&packages.Config{Mode: mode}, append(patterns, "errors")...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loading %s: %v", patterns, err)
	}
	errorsAt := slices.IndexFunc(loaded, func(p *packages.Package) bool { return p.PkgPath == "errors" })
	random, tried := rand.New(rand.NewPCG(1, 2)), 0
	for _, p := range slices.Delete(slices.Clone(loaded), errorsAt, errorsAt+1) {
		for _, s := range specimensOf(t, p, loaded[errorsAt].Types) {
			random.Shuffle(len(s.Mutants), func(i, j int) { s.Mutants[i], s.Mutants[j] = s.Mutants[j], s.Mutants[i] })
			sample := s.Mutants[:min(len(s.Mutants), perFile)]
			s.checkAll(t, sample)
			tried += len(sample)
		}
	}
	if t.Logf("%d defects", tried); tried == 0 {
		t.Error("there was no defect to try")
	}
}

// specimensOf returns a package's files. Their neighbours have no function bodies, which would only cost time.
func specimensOf(t *testing.T, p *packages.Package, errorsPackage *types.Package) (specimens []specimen) {
	t.Helper()
	imports := importerFunc(func(path string) (*types.Package, error) {
		if dep := p.Imports[path]; dep != nil {
			return dep.Types, nil
		} else if path == "errors" {
			return errorsPackage, nil
		}
		return nil, fmt.Errorf("%s does not import %s", p.PkgPath, path)
	})
	var outlines []*ast.File
	for _, file := range p.Syntax {
		name := p.Fset.File(file.Package).Name()
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		outline, _ := parser.ParseFile(p.Fset, name, data, parser.SkipObjectResolution)
		for _, decl := range outline.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				fn.Body = nil
			}
		}
		outlines = append(outlines, outline)
		src := Source{Path: strings.TrimPrefix(name, "/"), Data: data}
		src.Fset, src.File, src.Package, src.Info = p.Fset, file, p.Types, p.TypesInfo
		specimens = append(specimens, specimen{File: New(src), imports: imports})
	}
	for i := range specimens {
		specimens[i].others = slices.Delete(slices.Clone(outlines), i, i+1)
	}
	return specimens
}

// oneFile is a tree in memory.
type oneFile struct{ fstest.MapFS }

func (t oneFile) Mode(path string) (fs.FileMode, bool) { return 0o644, t.MapFS[path] != nil }

package revert

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/guardprobe/guardprobe/inject/golang/internal/load"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
)

// A suite is the test-side declarations of one package's build, and how they depend on each other in the subject.
type suite struct {
	Change
	loader  *load.Loader
	subject []typedFile       // The repository's part of the build.
	names   map[string]string // The name of every package in the build, by import path.
	files   map[string]*source.File
	decls   []*source.Decl                  // Those of all the files.
	specs   map[string][]*source.Decl       // The statements that declare specs, by file and outer before inner.
	follows map[*source.Decl][]*source.Decl // What has to go when a declaration goes.
	vital   map[*source.Decl]bool           // Removing it could change how any test behaves.
}

func newSuite(ctx context.Context, w load.Workspace, c Change) (*suite, error) {
	loader, err := load.New(w, c.Package)
	if err != nil {
		return nil, err
	}
	listing, err := loader.List(ctx, nil, ".")
	if err != nil {
		return nil, err
	}
	subject, err := loader.Types(ctx, nil, ".")
	if err != nil {
		return nil, err
	}
	s := &suite{
		Change: c, loader: loader, names: map[string]string{}, files: map[string]*source.File{},
		follows: map[*source.Decl][]*source.Decl{}, vital: map[*source.Decl]bool{},
		specs: map[string][]*source.Decl{},
	}
	guarded := map[string]bool{} // The packages that are built even without the tests.
	for _, pkg := range listing {
		s.names[pkg.PkgPath] = pkg.Name
		if pkg.ForTest == "" && loader.Relative(pkg.Dir) == path.Clean(c.Package) && !load.IsTestMain(pkg) {
			for imported := range packages.Postorder([]*packages.Package{pkg}) {
				guarded[imported.PkgPath] = true
			}
		}
	}
	for _, pkg := range subject {
		for _, file := range pkg.Syntax {
			name := pkg.Fset.File(file.FileStart).Name()
			s.subject = append(s.subject, typedFile{name, file, pkg})
			if guarded[pkg.PkgPath] && !isTestFile(name) || slices.Contains(c.Source, name) {
				continue
			}
			data, _ := c.Subject.ReadFile(name) // No defect can edit one that is generated, or lies elsewhere.
			if f, err := source.Parse(name, data); err == nil && s.files[name] == nil {
				s.files[name], s.decls = f, append(s.decls, f.Decls...)
				s.findSpecs(typedFile{name, file, pkg})
			}
		}
	}
	s.link()
	return s, nil
}

// A typedFile is a file as one package holds it.
type typedFile struct {
	name   string // From the root.
	syntax *ast.File
	pkg    *packages.Package
}

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }

var testLike = regexp.MustCompile(`^(Test|Example|Fuzz)(\P{Ll}|$)`)

// isTest reports whether d declares a test, an example or a fuzz target.
func isTest(d *source.Decl) bool {
	isFunction := d.Func() != nil && d.Func().Recv == nil
	return isFunction && isTestFile(d.File.Path) && !isTestMain(d) && testLike.MatchString(d.Name())
}

func testNames(decls []*source.Decl) map[string]bool {
	names := map[string]bool{}
	for _, d := range decls {
		if isTest(d) {
			names[d.Name()] = true
		}
	}
	return names
}

func isTestMain(d *source.Decl) bool {
	return d.Name() == "TestMain" && d.Func() != nil && !strings.Contains(d.Signature(), ". T )")
}

// link works out follows and vital from the subject's types.
func (s *suite) link() {
	holders := map[string][]*source.Decl{} // What handles a value of a type, by the type's folder and name.
	for _, f := range s.subject {
		if s.files[f.name] != nil {
			s.linkFile(f.name, f.syntax, f.pkg.TypesInfo, holders)
		}
	}
	for i, d := range s.decls {
		if owner, _, isMethod := strings.Cut(d.Name(), "."); isMethod && !isSuiteTest(d) {
			// Without the method, the type might silently stop satisfying an interface.
			s.follows[d] = append(s.follows[d], holders[path.Dir(d.File.Path)+" "+owner]...)
		}
		if d.Counted && i+1 < len(s.decls) && s.decls[i+1].Group == d.Group {
			s.follows[d] = append(s.follows[d], s.decls[i+1])
		}
		blank := d.Tok == token.IMPORT && strings.HasPrefix(d.File.Text(d.Span), "_")
		s.vital[d] = s.vital[d] || blank || d.Name() == "init" || isTestMain(d)
	}
}

func (s *suite) linkFile(name string, file *ast.File, info *types.Info, holders map[string][]*source.Decl) {
	// What a function literal holds does not run as a variable gets its value, and a spec acts on no other.
	inert := slices.DeleteFunc(source.Nodes[ast.Expr](file), func(e ast.Expr) bool {
		_, isLiteral := e.(*ast.FuncLit)
		return !isLiteral && !declaresSpecs(e, info)
	})
	for _, expr := range source.Nodes[ast.Expr](file) {
		user := s.declAt(name, int(expr.Pos()-file.FileStart))
		if user == nil {
			continue
		}
		if id, ok := expr.(*ast.Ident); ok && info.Uses[id] != nil {
			home, offset := s.loader.Place(info.Uses[id])
			if used := s.declAt(home, offset); used != nil {
				s.follows[used] = appendNew(s.follows[used], user)
			}
		}
		if named := namedType(info.TypeOf(expr)); named != nil {
			home, _ := s.loader.Place(named)
			key := path.Dir(home) + " " + named.Name()
			holders[key] = appendNew(holders[key], user)
		}
		holds := func(e ast.Expr) bool { return e == expr || e.Pos() < expr.Pos() && expr.Pos() < e.End() }
		if user.Tok == token.VAR && hasEffect(expr, info) && !slices.ContainsFunc(inert, holds) {
			s.vital[user] = true
		}
	}
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// namedType returns the name of a type, or of what it points to or holds.
func namedType(t types.Type) *types.TypeName {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return t.Obj()
	case interface{ Elem() types.Type }:
		return namedType(t.Elem())
	}
	return nil
}

// pure lists the standard packages and functions whose calls only make a value.
var pure = []string{
	"bytes", "errors", "math", "math/big", "net/netip", "net/url", "path", "reflect", "regexp", "strconv", "strings",
	"time", "fmt.Errorf", "fmt.Sprint", "fmt.Sprintf", "net.ParseIP", "net.IPv4", "path/filepath.Join",
}

// hasEffect reports whether evaluating an expression, apart from its operands, may do more than make a value.
func hasEffect(expr ast.Expr, info *types.Info) bool {
	call, isCall := expr.(*ast.CallExpr)
	if !isCall {
		unary, ok := expr.(*ast.UnaryExpr)
		return ok && unary.Op == token.ARROW
	}
	if fn := typeutil.StaticCallee(info, call); fn != nil && fn.Signature().Recv() == nil {
		return !slices.Contains(pure, fn.Pkg().Path()) && !slices.Contains(pure, fn.FullName())
	}
	callee := info.Types[call.Fun]
	return !callee.IsType() && (!callee.IsBuiltin() || types.ExprString(call.Fun) == "copy")
}

package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

const (
	gocheck        = "gopkg.in/check.v1"
	gocheckEntries = "TestingT"
)

var gocheckPackages = []string{gocheck}

// isSuiteTest reports a method that gocheck takes for a test.
func (s Source) isSuiteTest(method *ast.FuncDecl) bool {
	if method.Recv.NumFields() == 0 || !strings.HasPrefix(method.Name.Name, "Test") || !takes(method.Type, "C") {
		return false
	}
	return s.Imported(method.Type.Params.List[0].Type.(*ast.StarExpr).X, gocheck) == "C"
}

func ownerOf(method *ast.FuncDecl) string {
	owner, _, _ := strings.Cut(types.ExprString(method.Recv.List[0].Type), "[")
	return strings.Trim(owner, "(*)")
}

// linkMethods says where the methods are that a suite's method calls on its receiver, which types would tell.
func (c *converter) linkMethods(n *model.Node, method *ast.FuncDecl) {
	receivers := method.Recv.List[0].Names
	if c.Home != nil || len(receivers) == 0 || !c.Imports(gocheck) {
		return
	}
	known := c.suiteTypes().methodsOf(ownerOf(method))
	n.Walk(func(inner *model.Node) bool {
		if inner.Has(model.Member) && inner.Kids[0].Text == receivers[0].Name && known[inner.Text].FuncDecl != nil {
			inner.Home = known[inner.Text].file.Path
		}
		return true
	})
}

// suiteTypes are the types of one package's test files, by name.
type suiteTypes map[string]*suiteType

type suiteType struct {
	at      model.Position
	embeds  []string // As they are spelled, without a star.
	methods map[string]suiteMethod
}

type suiteMethod struct {
	*ast.FuncDecl
	file Source
}

func (s Source) findSuiteTypes() suiteTypes {
	all := suiteTypes{}
	named := func(name string) *suiteType {
		if all[name] == nil {
			all[name] = &suiteType{methods: map[string]suiteMethod{}}
		}
		return all[name]
	}
	for _, file := range lang.Where(testFiles(s.Index, path.Dir(s.Path)), s.isBeside) {
		for _, method := range file.Functions() {
			if method.Recv.NumFields() > 0 {
				named(ownerOf(method)).methods[method.Name.Name] = suiteMethod{method, file}
			}
		}
		for _, spec := range file.typeSpecs() {
			named(spec.Name.Name).at = model.Position{File: file.Path, Offset: file.Fset.Position(spec.Pos()).Offset}
			named(spec.Name.Name).embeds = embedded(spec)
		}
	}
	return all
}

func (s Source) isBeside(other Source) bool { return other.IsExternal() == s.IsExternal() }

func (s Source) typeSpecs() (specs []*ast.TypeSpec) {
	for _, decl := range s.AST.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.TYPE {
			for _, spec := range group.Specs {
				specs = append(specs, spec.(*ast.TypeSpec))
			}
		}
	}
	return specs
}

func embedded(spec *ast.TypeSpec) (names []string) {
	if record, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range record.Fields.List {
			if len(field.Names) == 0 {
				names = append(names, strings.TrimPrefix(types.ExprString(field.Type), "*"))
			}
		}
	}
	return names
}

// lineage returns a type's name and those of all that it embeds, the nearest first.
func (all suiteTypes) lineage(name string) []string {
	names := []string{name}
	for i := 0; i < len(names); i++ {
		if t := all[names[i]]; t != nil {
			isNew := func(base string) bool { return !slices.Contains(names, base) }
			names = append(names, lang.Where(t.embeds, isNew)...)
		}
	}
	return names
}

func (all suiteTypes) methodsOf(name string) map[string]suiteMethod {
	methods := map[string]suiteMethod{}
	for _, base := range slices.Backward(all.lineage(name)) {
		if all[base] != nil {
			maps.Copy(methods, all[base].methods)
		}
	}
	return methods
}

// registered returns the types that a file hands to Suite. One that it does not spell there is "".
func (s Source) registered() (names []string) {
	for n := range ast.Preorder(s.AST) {
		call, ok := n.(*ast.CallExpr)
		if ok && len(call.Args) == 1 && s.Imported(call.Fun, gocheck) == "Suite" {
			names = append(names, madeType(call.Args[0]))
		}
	}
	return names
}

func madeType(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.UnaryExpr:
		return madeType(e.X)
	case *ast.CompositeLit:
		return source.NameOf(e.Type)
	case *ast.CallExpr:
		if source.NameOf(e.Fun) == "new" && len(e.Args) == 1 {
			return source.NameOf(e.Args[0])
		}
	}
	return ""
}

func readGocheckSuite(files []Source) (specs []Spec, open bool) {
	for _, external := range []bool{false, true} {
		own := lang.Where(files, func(s Source) bool { return s.IsExternal() == external })
		if len(own) == 0 {
			continue
		}
		var registered, inherited []string
		all := own[0].findSuiteTypes()
		for _, s := range own {
			registered = append(registered, s.registered()...)
		}
		for _, name := range registered {
			inherited = append(inherited, all.lineage(name)...)
		}
		open = open || slices.ContainsFunc(inherited, func(name string) bool { return all[name] == nil })
		for _, name := range slices.Sorted(maps.Keys(all)) {
			switch {
			case slices.Contains(registered, name):
				specs = append(specs, all.specs(name, "")...)
			case slices.Contains(inherited, name):
			case slices.Contains(registered, ""):
				specs = append(specs, all.specs(name, "")...)
			default:
				specs = append(specs, all.specs(name, "no call of Suite registers "+name)...)
			}
		}
	}
	return specs, open
}

// specs returns the tests of a suite, with those that it has from the types that it embeds.
func (all suiteTypes) specs(suite, excluded string) (specs []Spec) {
	methods := all.methodsOf(suite)
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		method, s := methods[name].FuncDecl, methods[name].file
		if !s.isSuiteTest(method) {
			continue
		}
		at := s.Fset.PositionFor(method.Pos(), false)
		part := lang.Part{Test: model.Test{File: s.Path, Name: suite + "." + name, Group: path.Dir(s.Path)}}
		part.StandsAt(model.Place{File: s.Path, Line: at.Line}, at.Offset)
		spec := Spec{Test: part.Test, Key: part.Name}
		spec.Excluded = excluded
		if ownerOf(method) != suite {
			spec.Classes = []model.Position{all[suite].at}
		}
		if s.IsExternal() {
			spec.Key = "_test." + spec.Key
		}
		specs = append(specs, spec)
	}
	return specs
}

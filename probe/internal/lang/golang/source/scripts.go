package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

const testscript = "github.com/rogpeppe/go-internal/testscript"

// A ScriptRunner is a test that has testscript run each script of a folder as a subtest.
type ScriptRunner struct {
	File   string
	Test   *ast.FuncDecl
	Folder string
	Shared bool // It has other subtests too.
}

// ScriptRunners returns the tests whose folder of scripts is spelled out.
func (x *Index) ScriptRunners() []ScriptRunner { return x.scriptRunners() }

// RunnersOf returns the tests that run a file as a script. The file need not exist.
func (x *Index) RunnersOf(file string) []ScriptRunner {
	if !lang.Among(".txtar .txt", path.Ext(file)) {
		return nil
	}
	return lang.Where(x.scriptRunners(), func(runner ScriptRunner) bool { return runner.Folder == path.Dir(file) })
}

// IsScript reports whether testscript runs the file.
func (x *Index) IsScript(file string) bool { return len(x.RunnersOf(file)) > 0 }

// Scripts returns the scripts of a runner.
func (x *Index) Scripts(runner ScriptRunner) []string {
	return lang.Where(lang.Below(x.tree.Paths(), runner.Folder), func(file string) bool {
		return path.Dir(file) == runner.Folder && x.IsScript(file)
	})
}

func (x *Index) scanScriptRunners() (runners []ScriptRunner) {
	for _, name := range lang.Where(x.importers()[testscript], IsTest) {
		file := x.File(name)
		for _, test := range file.Tests() {
			if dir, shared := file.scriptFolder(test); dir != "" && !path.IsAbs(dir) {
				runners = append(runners, ScriptRunner{name, test, path.Join(path.Dir(name), dir), shared})
			}
		}
	}
	return runners
}

// scriptFolder returns the one Dir that a test gives to the Params which a statement of its own body runs.
func (f *File) scriptFolder(test *ast.FuncDecl) (dir string, shared bool) {
	var params ast.Expr
	for _, statement := range test.Body.List {
		if call := CallOf(statement); call != nil && len(call.Args) == 2 && f.Imported(call.Fun, testscript) == "Run" {
			params = call.Args[1]
		}
	}
	var dirs []ast.Expr
	runs := 0
	for n := range ast.Preorder(test.Body) {
		switch n := n.(type) {
		case *ast.CompositeLit:
			if f.Imported(n.Type, testscript) == "Params" && field(n, "Dir") != nil {
				dirs = append(dirs, field(n, "Dir"))
			}
		case *ast.AssignStmt:
			if types.ExprString(n.Lhs[0]) == NameOf(params)+".Dir" {
				dirs = append(dirs, n.Rhs[0])
			}
		case *ast.CallExpr:
			if strings.HasSuffix(types.ExprString(n.Fun), ".Run") && len(n.Args) == 2 {
				runs++
			}
		}
	}
	if len(dirs) != 1 || params == nil {
		return "", false
	}
	return f.spelledPath(dirs[0]), runs > 1
}

func field(record *ast.CompositeLit, name string) ast.Expr {
	for _, element := range record.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == name {
			return pair.Value
		}
	}
	return nil
}

// spelledPath returns the value of a literal, or of a call that joins literals. It is "" for anything else.
func (f *File) spelledPath(e ast.Expr) string {
	if literal, ok := e.(*ast.BasicLit); ok && literal.Kind == token.STRING {
		return Unquote(literal)
	}
	call, ok := e.(*ast.CallExpr)
	if !ok || !lang.Among("Join FromSlash", f.Imported(call.Fun, "path", "path/filepath")) {
		return ""
	}
	var parts []string
	for _, argument := range call.Args {
		parts = append(parts, f.spelledPath(argument))
	}
	if slices.Contains(parts, "") {
		return ""
	}
	return path.Join(parts...)
}

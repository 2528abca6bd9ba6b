package source

import (
	"cmp"
	"context"
	_ "embed" // For the scripts.
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/titled"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// The facts that say how text can be added around a node.
const (
	Expression  model.Fact = "expression"  // It stands for a statement or a block, and is an expression.
	Declaration model.Fact = "declaration" // Braces around the statement would hide its names.
	Shorthand   model.Fact = "shorthand"   // The name is also its own key, as in {name}.
	Fixed       model.Fact = "fixed"       // A call around it would change what it means.
	Hoisted     model.Fact = "hoisted"     // The runner moves the call, and may forbid other names in it.
	PassesOn    model.Fact = "passes-on"   // The errors of the code that it runs come out of it as they are.
	Guessed     model.Fact = "guessed"     // Only its name says that it is a query. It may be a method of the guarded code.
)

var (
	//go:embed tests.js
	testsScript string
	//go:embed claims.js
	claimsScript string
	//go:embed libraries.js
	librariesScript string
	//go:embed outline.js
	outlineScript string
)

// Read finds the tests of those files that it has not read yet, in one process.
func (x *Index) Read(ctx context.Context, parser js.Parser, files ...string) error {
	files = lang.Where(files, func(file string) bool { return js.IsCode(file) && lang.Has(x.tree, ".", file) })
	return x.Fill(files, func(files []string) ([]*titled.File, error) { return x.readWithBorrowed(ctx, parser, files) })
}

// An outlinedSource is a file as the script that outlines it takes it.
type outlinedSource struct {
	declaringSource
	Runner    string   `json:"runner"`
	PassingOn []string `json:"passingOn"`
}

// Outline returns the outlines of some files. plan names the runner of a file's tests, if it has any, and says
// whether its syntax is wanted.
func (x *Index) Outline(
	ctx context.Context, parser js.Parser, paths []string, plan func(path string) (runner string, wanted bool),
) (all []*model.File, err error) {
	var files []*model.File
	var sources []outlinedSource
	for _, path := range paths {
		file := &model.File{Path: path}
		if file.Data, err = x.tree.ReadFile(path); err != nil {
			return nil, err
		}
		all = append(all, file)
		if runner, wanted := plan(path); wanted {
			source, err := x.declaringSource(ctx, parser, path)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
			sources = append(sources, outlinedSource{source, runner, x.passingOn(path)})
		}
	}
	if files == nil {
		return all, nil
	}
	var roots []*model.Node
	err = parser.Run(ctx, testsScript+claimsScript+librariesScript+outlineScript, sources, &roots)
	for i, root := range roots {
		files[i].Root = root
		root.Walk(func(n *model.Node) bool {
			if n.Kind == model.Import {
				x.findHome(files[i], n)
			}
			if n.Claim != nil {
				lang.FindOperands(files[i], n)
				markRemarks(n)
			}
			return true
		})
	}
	return all, err
}

// markRemarks finds the arguments of an assertion that it does not look at.
func markRemarks(call *model.Node) {
	for _, argument := range call.All(model.Value) {
		if call.Claim.Relation != "" && !slices.Contains(call.Claim.Operands, argument) {
			argument.Facts = append(argument.Facts, model.Remark)
		}
	}
}

var (
	exportsQueries = regexp.MustCompile(`export\s*\*\s*from\s*['"]@testing-library/`)
	declaresWait   = regexp.MustCompile(`\b(function|const|let|as)\s+waitFor\b`)
)

// passingOn returns the modules of the project from which a file gets Testing Library's own functions.
func (x *Index) passingOn(file string) []string {
	return lang.Where(x.Modules(file), func(module string) bool {
		text := lang.Content(x.tree, x.Resolve(file, module))
		return exportsQueries.MatchString(text) && !declaresWait.MatchString(text)
	})
}

func (x *Index) findHome(file *model.File, imported *model.Node) {
	target := x.Resolve(file.Path, imported.Module)
	imported.Home = cmp.Or(target, x.packages()[PackageName(imported.Module)])
	if js.IsCode(target) {
		file.Needs = append(file.Needs, target)
	}
}

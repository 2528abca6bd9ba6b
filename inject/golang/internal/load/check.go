package load

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"go/version"
	"sync"

	"golang.org/x/tools/go/packages"
)

// imports are the types of what one package imports, by the paths that it spells.
type imports map[string]*types.Package

func (i imports) Import(path string) (*types.Package, error) {
	if i[path] == nil {
		return nil, errors.New("the package is missing, or does not build")
	}
	return i[path], nil
}

// check returns a listed package with its syntax and types. Unless it is wanted in full, bodies are left out.
func (l *Loader) check(s state, p packages.Package, imported imports, full bool) *packages.Package {
	p.Fset, p.Errors = l.fset, nil
	for _, name := range p.GoFiles {
		if file, err := l.parse(s, name); err != nil {
			p.Errors = append(p.Errors, packages.Error{Msg: err.Error(), Kind: packages.ParseError})
		} else {
			p.Syntax = append(p.Syntax, file)
		}
	}
	config := &types.Config{
		Importer:         imported,
		Sizes:            l.sizes,
		IgnoreFuncBodies: !full,
		FakeImportC:      true, // Only cgo knows what C declares.
		Error:            func(err error) { p.TypeErrors = append(p.TypeErrors, err.(types.Error)) },
	}
	if p.Module != nil {
		config.GoVersion = version.Lang("go" + p.Module.GoVersion)
	}
	if full {
		p.TypesInfo = &types.Info{
			Types:        map[ast.Expr]types.TypeAndValue{},
			Defs:         map[*ast.Ident]types.Object{},
			Uses:         map[*ast.Ident]types.Object{},
			Implicits:    map[ast.Node]types.Object{},
			Instances:    map[*ast.Ident]types.Instance{},
			Scopes:       map[ast.Node]*types.Scope{},
			Selections:   map[*ast.SelectorExpr]*types.Selection{},
			FileVersions: map[*ast.File]string{},
		}
	}
	p.Types = types.NewPackage(p.PkgPath, p.Name)
	_ = types.NewChecker(config, l.fset, p.Types, p.TypesInfo).Files(p.Syntax) // TypeErrors has them all.
	return &p
}

// parse returns a file's syntax, which is the same value for the same content.
func (l *Loader) parse(s state, name string) (*ast.File, error) {
	data, overlaid := s.overlay[name]
	parse := sync.OnceValues(func() (_ *ast.File, err error) {
		if !overlaid {
			if data, err = l.tools.ReadFile(name); err != nil {
				return nil, err
			}
		}
		return parser.ParseFile(l.fset, l.Relative(name), data, parser.ParseComments|parser.SkipObjectResolution)
	})
	first, _ := l.parsed.LoadOrStore(fmt.Sprintf("%q %t %s", name, overlaid, data), parse)
	return first.(func() (*ast.File, error))()
}

package source

import (
	"context"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// roles say of each name by which a file can declare tests whether that is for a "test" or a "group".
type roles map[string]string

// A declaringSource is a file with the roles of the names in the modules of helpers that it imports.
type declaringSource struct {
	js.Source
	Declarers map[string]roles `json:"declarers"` // By module, as the file spells it.
}

func (x *Index) declaringSource(ctx context.Context, parser js.Parser, file string) (declaringSource, error) {
	source := declaringSource{Declarers: map[string]roles{}}
	source.Source = js.NewSource(file, []byte(lang.Content(x.tree, file)))
	for _, module := range x.Modules(file) {
		helper := x.Resolve(file, module)
		if !js.IsCode(helper) || !x.TestSide(helper) {
			continue
		}
		found, err := x.roles.Get(helper, func() (roles, error) { return x.rolesIn(ctx, parser, helper) })
		if err != nil {
			return source, err
		}
		source.Declarers[module] = found
	}
	return source, nil
}

func (x *Index) rolesIn(ctx context.Context, parser js.Parser, file string) (roles, error) {
	const main = "const main = eachSource((ast) => Object.fromEntries(testWords(ast.program)));"
	var found []roles
	sources := []js.Source{js.NewSource(file, []byte(lang.Content(x.tree, file)))}
	if err := parser.Run(ctx, testsScript+main, sources, &found); err != nil {
		return nil, err
	}
	return found[0], nil
}

package session

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// The extensions of native libraries, of what they are compiled from, and of what code is generated from.
const (
	nativeLibraries = ".so .dylib .node .wasm"
	nativeSources   = ".c .cc .cpp .h .hpp .pyx .pxd .rs"
	schemas         = ".proto .thrift .fbs .capnp .graphql .gql .ui .templ .y .peg .pegjs"
)

// Stale explains how some test would run an earlier build in place of the changed code, or returns "".
func (c *Change) Stale(ctx context.Context) (string, error) {
	if c.Now.Settings.Build != "" {
		return "", nil
	}
	if why, err := c.staleByImports(ctx); err != nil || why != "" {
		return why, err
	}
	tried := map[string]bool{}
	for _, source := range c.Code {
		made := c.productsOf(source)
		key := lang.Digest(made.Files...)
		if len(made.Files) == 0 || tried[key] {
			continue
		}
		tried[key] = true
		test, err := c.firstToNeed(ctx, made)
		if err != nil {
			return "", err
		}
		if test != "" {
			return fmt.Sprintf("%s needs %s as it was last built, perhaps without the change to %s; "+
				"put the command that builds it under `build:` in the guard file", test, commonPath(made.Files), source), nil
		}
	}
	return "", nil
}

// staleByImports takes no run, so it also tells of a build that was never made.
func (c *Change) staleByImports(ctx context.Context) (string, error) {
	for _, language := range c.Now.Languages() {
		prebuilder, ok := language.(lang.Prebuilder)
		if !ok || !slices.ContainsFunc(c.Code, language.Owns) {
			continue
		}
		why, err := trial.Ask(ctx, c.Now, func(_ context.Context, in *lang.Copy) (string, error) {
			return prebuilder.Stale(in, c.Code), nil
		})
		if err != nil || why != "" {
			return why, err
		}
	}
	return "", nil
}

// productsOf returns what an earlier build may have made from a file. For a schema, that is the ignored code which is
// named after it, and for a native source every ignored native library.
func (c *Change) productsOf(source string) lang.Products {
	if builder, ok := c.Now.Owner(source).(lang.Builder); ok {
		return builder.Products(source, c.ignored, c.Code)
	}
	files := lang.Where(c.ignored, func(file string) bool {
		if lang.Among(nativeLibraries, path.Ext(file)) {
			return lang.Among(nativeSources, path.Ext(source))
		}
		isNamedAfter := strings.HasPrefix(lang.Stem(file)+"_", lang.Stem(source)+"_")
		return lang.Among(schemas, path.Ext(source)) && isNamedAfter && c.Now.Owner(file) != nil
	})
	return lang.Products{Files: files, UsedThrough: files}
}

// firstToNeed returns the id of a test that passes, and no longer does once some products are gone, or "". A test that
// makes them anew passes both ways.
func (c *Change) firstToNeed(ctx context.Context, made lang.Products) (needy string, err error) {
	tests, err := Affected(ctx, c.Now, made.UsedThrough)
	if err != nil {
		return "", err
	}
	for _, group := range Groups(c.Now, tests) {
		without, err := c.passing(ctx, group, made.Files)
		if err != nil {
			return "", err
		}
		if !slices.Contains(without, false) {
			continue
		}
		with, err := c.passing(ctx, group, nil)
		if err != nil {
			return "", err
		}
		for i, test := range group {
			if with[i] && !without[i] {
				return test.ID(), nil
			}
		}
	}
	return "", nil
}

// passing says which tests of a group pass while some files are gone.
func (c *Change) passing(ctx context.Context, group []model.Test, gone []string) (passes []bool, err error) {
	var records []*model.Record
	for _, test := range group {
		records = append(records, &model.Record{Guard: model.Guard{Test: test, Company: model.Group}})
	}
	err = c.Now.With(ctx, func(w *trial.Worker) error {
		runs, err := w.SurveyWithout(ctx, records, gone)
		for _, run := range runs {
			passes = append(passes, run.Passed())
		}
		return err
	})
	return passes, err
}

// commonPath returns the nearest folder that holds all of some files, or else the first of them.
func commonPath(files []string) string {
	for _, above := range lang.Upward(files[0]) {
		isOutside := func(file string) bool { return !lang.Covers(above, file) }
		if above != "." && !slices.ContainsFunc(files, isOutside) {
			return above
		}
	}
	return files[0]
}

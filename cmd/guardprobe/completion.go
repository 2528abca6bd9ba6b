package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
)

// completionPatience bounds the listing of tests, since a shell is frozen until its completion returns.
const completionPatience = 10 * time.Second

// addCompletions teaches cobra's shell completion the names of guards and the ids of tests.
func (a *app) addCompletions(root *cobra.Command) {
	cobra.CheckErr(root.MarkPersistentFlagDirname("dir"))
	cobra.CheckErr(root.MarkPersistentFlagFilename("config", "yaml", "yml"))
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "run":
			cmd.ValidArgsFunction = offer(a.guardNames)
		case "explain":
			cmd.ValidArgsFunction = offer(a.guardNames, a.testIDs)
		case "fix", "review", "try", "history", "mcp", "list", "init", "clean":
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		if cmd.Flags().Lookup("test") != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc("test", offer(a.testIDs)))
		}
	}
}

// offer completes from sources of words. A word with a control character is left out, since it would break
// the protocol's lines or reach the terminal.
func offer(sources ...func(ctx context.Context, typed string) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, given []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var words []string
		for _, source := range sources {
			words = append(words, source(cmd.Context(), typed)...)
		}
		words = slices.DeleteFunc(words, func(word string) bool {
			return word == "" || !strings.HasPrefix(word, typed) || slices.Contains(given, word) ||
				strings.ContainsFunc(word, unicode.IsControl)
		})
		slices.Sort(words)
		return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
	}
}

// testIDs returns every test's id. Once something is typed, it adds each name that only one test has.
func (a *app) testIDs(ctx context.Context, typed string) []string {
	ctx, cancel := context.WithTimeout(ctx, completionPatience)
	defer cancel()
	ids, _ := probe.List(ctx, a.Options)
	if typed == "" {
		return ids
	}
	uses := map[string]int{}
	for _, id := range ids {
		_, name, _ := strings.Cut(id, "::")
		uses[name]++
	}
	for name, n := range uses {
		if n == 1 {
			ids = append(ids, name)
		}
	}
	return ids
}

// guardNames reads nothing but the names, so it also serves a guard file that is still being written.
func (a *app) guardNames(context.Context, string) (names []string) {
	var file struct{ Guards []struct{ Name ast.Node } }
	if yaml.Unmarshal(a.guardFileText(), &file) != nil {
		return nil
	}
	for _, guard := range file.Guards {
		if guard.Name != nil {
			names = append(names, guard.Name.GetToken().Value) // As typed, even if it looks like a number.
		}
	}
	return names
}

// guardFileText returns the file that --config names, else the nearest guard file up to the repository's root.
func (a *app) guardFileText() []byte {
	dir, _ := filepath.Abs(cmp.Or(a.Dir, "."))
	if path := a.Config; path != "" {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		data, _ := os.ReadFile(path)
		return data
	}
	for ; ; dir = filepath.Dir(dir) {
		for _, name := range []string{"guardprobe.yaml", "guardprobe.yml"} {
			if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				return data
			}
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return nil
		}
	}
}

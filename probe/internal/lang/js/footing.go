package js

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/scratch"
)

// Footing names the runner, the installed packages, and all that a file may import: a warm runner can read a module
// ahead, between two runs. bun shows too little of what a test asks for.
func (l *language) Footing(ctx context.Context, c *lang.Copy, file string) (lang.Footing, bool, error) {
	if k := l.setupOf(file).kind; k == "" || k == kindBun {
		return lang.Footing{}, false, nil
	}
	t, err := l.toolFor(ctx, c, file)
	if err != nil {
		return lang.Footing{}, false, err
	}
	program, err := l.realPrograms.Get(t.key(), func() ([]byte, error) { // A version manager may stand in between.
		return c.Output(ctx, scratch.Command{Args: []string{t.program, "--print", "process.execPath"}, Dir: t.dir})
	})
	if err != nil {
		return lang.Footing{}, false, err
	}
	files, open := l.index.Closure(append([]string{file}, l.preloaded()...)...)
	findable := l.findable.Value(open, func() string {
		if open {
			return l.Findable(nil)
		}
		return l.Findable(source.NamedAsTest)
	})
	installed := append(slices.Clone(l.packageHomes()), strings.TrimSpace(string(program)))
	rest := fmt.Sprintf("%q", []any{t.kind, t.dir, t.env, t.nodeFlags, t.flags, findable})
	ingredients := lang.Ingredients{Files: files, Rest: rest}
	return lang.Footing{Ingredients: ingredients, Installed: installed, Scope: "js " + file}, true, nil
}

func (l *language) findPackageHomes() (homes []string) {
	var dirs []string
	for _, file := range l.Tree.Paths() {
		dirs = append(dirs, lang.Upward(path.Dir(file))...)
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		homes = append(homes, filepath.Join(l.Checkout, dir, "node_modules"))
	}
	for dir := l.Checkout; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		homes = append(homes, filepath.Join(filepath.Dir(dir), "node_modules"))
	}
	return lang.Where(append(homes, filepath.SplitList(os.Getenv("NODE_PATH"))...), func(home string) bool {
		_, err := os.Stat(home)
		return err == nil && filepath.IsAbs(home)
	})
}

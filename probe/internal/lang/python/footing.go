package python

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Footing names the interpreter and its libraries. Under Django every run loads the whole suite.
func (l *language) Footing(ctx context.Context, c *lang.Copy, file string) (lang.Footing, bool, error) {
	dir := l.layout().home(file)
	found, by, err := l.runnerOf(ctx, c, dir)
	if err != nil {
		return lang.Footing{}, false, err
	}
	footing := lang.Footing{Scope: "python " + file, Installed: append([]string{found.Path}, found.Libraries...)}
	findable := l.findable.Value(by, func() string {
		return l.Findable(func(file string) bool { return by != byDjango && l.isOnlyTests(file) })
	})
	if by == byDjango {
		footing.Scope = "django " + dir
	}
	text := lang.Content(l.Tree, file)
	awaited := lang.Where(slices.Sorted(maps.Keys(l.coroutines())), func(name string) bool {
		return l.coroutines()[name] && strings.Contains(text, name)
	})
	footing.Rest = fmt.Sprintf("%q", []any{by, dir, findable, awaited, fmt.Sprint(l.layout().functions)})
	return footing, true, nil
}

// isOnlyTests reports whether a file is one that no run of another file's tests looks for.
func (l *language) isOnlyTests(file string) bool {
	return l.Owns(file) && l.layout().namedAsTest(file) && l.SideOf(file) == model.TestSide
}

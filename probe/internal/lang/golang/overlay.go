package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/hooks"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/syntax"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// mostRepairs bounds the builds that may fail before a package is audited without a switch.
const mostRepairs = 5

var compilerError = regexp.MustCompile(`(?m)^(\S[^:\n]*\.go):(\d+)(?::\d+)?: `)

// An edition is one way to build tests with the hooks. The copy keeps the original text, for tests that read it.
type edition struct {
	switched  bool // Every defect is behind the switch.
	observing bool // Values pass through the hooks.
}

// hookedBinary compiles an edition of a folder's tests. All workers run the same switched one. A site that the compiler
// refuses is left out, and a file that it keeps refusing gets no switch.
func (a *audit) hookedBinary(
	ctx context.Context, c *lang.Copy, tools *toolchain, dir string, e edition,
) (testBinary, error) {
	compile := func() (testBinary, error) {
		overlay, err := a.overlay(c, tools, e)
		if err != nil {
			return testBinary{}, err
		}
		flags := []string{"-overlay=" + overlay}
		if !tools.flags.has("gcflags") {
			flags = append(flags, "-gcflags=-dwarf=false -e") // Debugging information takes a fifth of the time.
		}
		if !e.switched {
			return a.build(ctx, c, tools, dir, tools.hookedEnv(c), flags...)
		}
		return a.compile(ctx, c, tools, dir, tools.hookedEnv(c), a.stored(c, "bin", digest(dir, fmt.Sprint(e))), flags...)
	}
	if !e.switched {
		return compile()
	}
	return a.switched.Get(fmt.Sprint(dir, e), func() (testBinary, error) {
		for repairs := 0; ; repairs++ {
			built, err := compile()
			if err != nil || e.observing || repairs == mostRepairs || !a.repair(c, dir, built.complaint) {
				return built, err
			}
		}
	})
}

// repair gives up the switches that the compiler complains of, and reports whether there were any.
func (a *audit) repair(c *lang.Copy, dir, complaint string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	refused := map[*switchable][]int{}
	inFull := func(file string) (string, bool) { return absolute(filepath.Join(c.Root, dir), file), true }
	for _, at := range lang.Places(compilerError, complaint, inFull) {
		for _, s := range a.sources {
			if !s.plain && (at.File == filepath.Join(c.Root, s.Path) || at.File == a.stored(c, "switched", s.Path)) {
				refused[s] = append(refused[s], at.Line)
			}
		}
	}
	for s, lines := range refused {
		s.plain = slices.ContainsFunc(lines, func(line int) bool { return s.skip[line] })
		for _, line := range lines {
			s.skip[line] = true
		}
	}
	a.repairs += len(refused)
	return len(refused) > 0
}

// stored returns a path in the audit's folder of a copy's store.
func (a *audit) stored(c *lang.Copy, kind, file string) string {
	return filepath.Join(c.Store, a.name, kind, filepath.FromSlash(file))
}

// overlay writes an edition's replacement files for one copy, and returns the file that lists them.
func (a *audit) overlay(c *lang.Copy, tools *toolchain, e edition) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	list := a.stored(c, "lists", digest(tools.GOROOT, fmt.Sprint(e))+".json")
	return a.overlays.Get(fmt.Sprint(list, a.repairs), func() (string, error) {
		inRoot, err := tools.hookFiles(c)
		if err != nil {
			return "", err
		}
		replace, contents := map[string]string{}, map[string][]byte{}
		lay := func(over, file string, data []byte) { replace[over], contents[file] = file, data }
		for file, data := range inRoot {
			lay(file, a.stored(c, digest(tools.GOROOT), filepath.Base(file)), data)
		}
		for file, data := range a.instrumented(e.observing) {
			lay(filepath.Join(c.Root, file), a.stored(c, fmt.Sprint("observing-", e.observing), file), data)
		}
		for _, s := range a.sources {
			if e.switched && !s.plain && s.Sites > 0 {
				lay(filepath.Join(c.Root, s.Path), a.stored(c, "switched", s.Path), s.Switchable("testing", s.first, s.skip))
			}
		}
		contents[list], err = json.Marshal(map[string]any{"Replace": replace})
		for file, data := range contents {
			if err == nil {
				err = c.Ensure(file, data)
			}
		}
		return list, err
	})
}

// hookedRoot returns the GOROOT to lay the hooks over. The go command refuses overlays in the module cache, so a
// toolchain that it has downloaded is reached through a link.
func (t *toolchain) hookedRoot(c *lang.Copy) string {
	if t.GOMODCACHE == "" || !strings.HasPrefix(t.GOROOT, t.GOMODCACHE+string(filepath.Separator)) {
		return t.GOROOT
	}
	return filepath.Join(c.Store, "goroot-"+digest(t.GOROOT))
}

func (t *toolchain) hookFiles(c *lang.Copy) (map[string][]byte, error) {
	root := t.hookedRoot(c)
	if _, missing := os.Stat(root); missing != nil && root != t.GOROOT {
		_ = os.RemoveAll(root) // If that fails, so does the link.
		if err := os.Symlink(t.GOROOT, root); err != nil {
			return nil, err
		}
	}
	return hooks.Overlay(root)
}

// hookedEnv makes the go command use hookedRoot.
func (t *toolchain) hookedEnv(c *lang.Copy) []string {
	if t.hookedRoot(c) == t.GOROOT {
		return nil
	}
	return []string{"GOROOT=" + t.hookedRoot(c), "GOTOOLCHAIN=local", t.onPath(c)}
}

func (a *audit) Watch(points []*model.Point) { a.points = points }

// unmarked reports a point that no statement can be put before.
func (a *audit) unmarked(point *model.Point) bool {
	return point.Node.Statement().Around(model.Function) == nil || a.index.Embedded(point.Node.File.Path)
}

// instrumented returns the test-side files with calls of the hooks at their points. No line moves.
func (a *audit) instrumented(observe bool) map[string][]byte {
	files := map[string][]byte{}
	for file, points := range lang.ByFile(a.points) {
		if a.index.Embedded(file.Path) {
			continue
		}
		var splice lang.Splice
		typed := a.typed[file.Path]
		splice.Insert(typed.Fset.PositionFor(typed.AST.Name.End(), false).Offset, `; import _gp "testing"`)
		for _, point := range points {
			a.instrument(&splice, point, observe)
		}
		data := append(splice.Apply(file.Data), "\nvar _ = _gp.GuardprobeAt\n"...)
		if observe && !a.index.HasGenerics(path.Dir(file.Path)) {
			// A constraint gives one file a later language, in which all code that compiles means what it meant.
			data = bytes.ReplaceAll(data, []byte("//go:build "), []byte("// go build"))
			data = append([]byte("//go:build go1.21\n\n//line :1:1\n"), data...)
		}
		files[file.Path] = data
	}
	return files
}

func (a *audit) instrument(splice *lang.Splice, point *model.Point, observe bool) {
	site := a.sites + point.ID
	switch values := syntax.Values(point.Node); {
	case point.Kind == model.ValuePoint && observe && values > 0:
		splice.Wrap(point.Node, fmt.Sprintf("_gp.GuardprobeSee%d(", values), fmt.Sprintf(").At(%d)", site))
	case point.Kind == model.ValuePoint, a.unmarked(point):
	case point.Kind == model.RaisePoint:
		splice.Insert(point.Node.Statement().Start, fmt.Sprintf("_gp.GuardprobeTells(%q); ", hooks.Raises))
	case point.Kind == model.LogPoint:
		splice.Insert(point.Node.Statement().Start, fmt.Sprintf("_gp.GuardprobeTells(%q); ", hooks.Logs))
	default:
		splice.Insert(point.Node.Statement().Start, fmt.Sprintf("_gp.GuardprobeAt(%d); ", site))
	}
}

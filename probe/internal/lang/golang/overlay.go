package golang

import (
	"bytes"
	"context"
	"fmt"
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

// An edition is one way to build the tests of an audit.
type edition struct {
	switched  bool // Every defect is behind the switch.
	observing bool // Values pass through the hooks.
}

// hookedBinary compiles an edition of a folder's tests. All workers run the same switched one. A site that the compiler
// refuses is left out, and a file that it keeps refusing gets no switch.
func (a *audit) hookedBinary(
	ctx context.Context, c *lang.Copy, tools *toolchain, dir string, e edition,
) (lang.Binary, error) {
	compile := func() (lang.Binary, error) {
		o, err := a.overlay(c, tools, e)
		if err != nil {
			return lang.Binary{}, err
		}
		o.watches = true
		if !tools.flags.has("gcflags") {
			// DWARF takes a fifth of the time. The whole module gets the same flags, so that its tests share what they import.
			module := a.index.ImportPath(a.index.Module(dir)) + "/..."
			o.flags = append(slices.Clip(o.flags), "-gcflags=-dwarf=false -e", "-gcflags="+module+"=-dwarf=false -e")
		}
		if !e.switched {
			return a.build(ctx, c, tools, dir, o)
		}
		file := filepath.Join(c.Store, a.name, lang.Digest(dir, fmt.Sprint(e)), binaryName(c, dir))
		return c.Compile(file, a.compiler(ctx, c, tools, dir, o))
	}
	if !e.switched {
		return compile()
	}
	return a.switched.Get(fmt.Sprint(dir, e), func() (lang.Binary, error) {
		for repairs := 0; ; repairs++ {
			built, err := compile()
			if err != nil || e.observing || repairs == mostRepairs || !a.repair(c, dir, built.Complaint) {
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
	inFull := func(file string) (string, bool) { return lang.Absolute(filepath.Join(c.Root, dir), file), true }
	for _, at := range lang.Places(compilerError, complaint, inFull) {
		for _, s := range a.sources {
			if !s.plain && strings.HasSuffix(at.File, filepath.Join(c.Root, s.Path)) { // Or its stand-in in the overlay.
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

// overlay writes an edition's replacement files for one copy.
func (a *audit) overlay(c *lang.Copy, tools *toolchain, e edition) (overlay, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.overlays.Get(fmt.Sprint(c.Store, tools.GOROOT, e, a.repairs), func() (overlay, error) {
		files := a.instrumented(c.Root, e.observing)
		for _, s := range a.sources {
			if e.switched && !s.plain && s.Sites > 0 {
				files[filepath.Join(c.Root, s.Path)] = s.Switchable("testing", s.first, s.skip)
			}
		}
		return tools.overlay(c, filepath.Join(a.name, lang.Digest(fmt.Sprint(e))), files)
	})
}

func (a *audit) Watch(points []*model.Point) {
	a.points, a.unmarked = points, map[*model.Point]bool{}
	for file, points := range lang.ByFile(points) {
		isFixed := a.index.Embedded(file.Path) || !isGo(file.Path)
		for _, point := range points {
			if point.Kind != model.ValuePoint && (isFixed || point.Node.Statement().Around(model.Function) == nil) {
				a.unmarked[point] = true
			}
		}
	}
}

// instrumented returns the test-side files under a root, with calls of the hooks at their points. No line moves.
func (a *audit) instrumented(root string, observe bool) map[string][]byte {
	files := map[string][]byte{}
	for file, points := range lang.ByFile(a.points) {
		if a.index.Embedded(file.Path) || !isGo(file.Path) {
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
		files[filepath.Join(root, file.Path)] = data
	}
	return files
}

func (a *audit) instrument(splice *lang.Splice, point *model.Point, observe bool) {
	site := a.sites + point.ID
	switch values := syntax.Values(point.Node); {
	case point.Kind == model.ValuePoint && observe && point.Node.Is(model.Wildcard):
		splice.Wrap(point.Node, fmt.Sprintf("_gp.GuardprobeSpy(%d).For(", site), ")")
	case point.Kind == model.ValuePoint && observe && values > 0:
		splice.Wrap(point.Node, fmt.Sprintf("_gp.GuardprobeSee%d(", values), fmt.Sprintf(").At(%d)", site))
	case point.Kind == model.ValuePoint, a.unmarked[point]:
	case point.Kind == model.RaisePoint:
		splice.Insert(point.Node.Statement().Start, fmt.Sprintf("_gp.GuardprobeTells(%q); ", hooks.Raises))
	case point.Kind == model.LogPoint:
		splice.Insert(point.Node.Statement().Start, fmt.Sprintf("_gp.GuardprobeTells(%q); ", hooks.Logs))
	default:
		splice.Insert(point.Node.Statement().Start, fmt.Sprintf("_gp.GuardprobeAt(%d); ", site))
	}
}

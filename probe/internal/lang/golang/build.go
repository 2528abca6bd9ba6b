package golang

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/hooks"
	"github.com/guardprobe/guardprobe/scratch"
)

// An overlay is what makes the go command build with the hooks, and with other content for some files.
// The copy keeps the original text, for tests that read it.
type overlay struct {
	flags, env []string
	replace    map[string]string // What the flags name. Nil if the build has no hooks.
	watches    bool              // It is for an audit.
}

// overlay writes the hooks and some files, by their absolute names, into a folder of the copy's store.
// env is the environment that it adds to.
func (t *toolchain) overlay(c *lang.Copy, folder string, files map[string][]byte, env ...string) (o overlay, _ error) {
	root := t.GOROOT
	// The go command refuses overlays in the module cache, so a toolchain that it has downloaded gets a link.
	if _, downloaded := lang.Inside(t.GOMODCACHE, root); downloaded {
		root = filepath.Join(c.Store, "goroot-"+lang.Digest(root))
		o.env = []string{"GOROOT=" + root, "GOTOOLCHAIN=local", t.onPath(c, env...)}
		if err := ensureLink(t.GOROOT, root); err != nil {
			return overlay{}, err
		}
	}
	all, err := hooks.Overlay(root)
	if err != nil {
		return overlay{}, err
	}
	maps.Copy(all, files)
	return o.with(c, filepath.Join(c.Store, folder, lang.Digest(root)), all)
}

// with returns the overlay with more files, which it writes into a folder. Of two -overlay flags the last one counts.
func (o overlay) with(c *lang.Copy, folder string, files map[string][]byte) (_ overlay, err error) {
	replace := map[string]string{}
	maps.Copy(replace, o.replace)
	for name, data := range files {
		replace[name] = filepath.Join(folder, name)
		err = cmp.Or(err, c.Ensure(replace[name], data))
	}
	list, _ := json.Marshal(map[string]any{"Replace": replace})
	o.replace, o.flags = replace, append(slices.Clip(o.flags), "-overlay="+folder+".json")
	return o, cmp.Or(err, c.Ensure(folder+".json", list))
}

// build compiles the tests of dir as the copy has them.
func (l *language) build(ctx context.Context, c *lang.Copy, tools *toolchain, dir string, o overlay) (lang.Binary, error) {
	key := slices.Concat([]string{dir}, o.env, o.flags)
	return l.binaries.Get(c, binaryName(c, dir), key, l.compiler(ctx, c, tools, dir, o))
}

// thriftyCollector has the compiler and the linker collect garbage less often, which saves a quarter of their time.
// The user's own settings count first.
func thriftyCollector() []string {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return []string{"GOGC=400", "GOMEMLIMIT=2GiB"}
}

func binaryName(c *lang.Copy, dir string) string { return path.Base(path.Join(c.Root, dir)) + ".test" }

func (l *language) compiler(ctx context.Context, c *lang.Copy, tools *toolchain, dir string, o overlay) lang.Compiler {
	compile := func(file string, o overlay) (string, error) {
		args := append([]string{"go", "test", "-c", "-vet=off", "-o", file}, o.flags...)
		if !tools.flags.has("ldflags") {
			args = append(args, "-ldflags=-s -w") // As go test does for a binary that it only runs.
		}
		env := slices.Concat(thriftyCollector(), l.env(c, tools, o.env...))
		exit, err := c.Run(ctx, scratch.Command{Args: append(args, "."), Dir: dir, Env: env, Timeout: lang.ToolLimit})
		if exit.Code != 0 || strings.Contains(exit.Output, "[no test files]") {
			return strings.TrimSpace(exit.Output) + "\n", err
		}
		return "", err
	}
	return func(file string) (string, error) {
		patched, err := l.withFrameworks(ctx, c, tools, dir, o)
		if err != nil {
			return "", err
		}
		complaint, err := compile(file, patched)
		if err == nil && len(patched.flags) > len(o.flags) && blamesFrameworks(complaint) {
			return compile(file, o)
		}
		return complaint, err
	}
}

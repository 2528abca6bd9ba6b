package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"go/version"
	"io"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

const oldestGo = "1.21" // The first with -test.v=test2json that is also tested.

var errNoGo = errors.New("this project has Go tests, and there is no `go` on PATH; " +
	"install Go from https://go.dev/dl and add it to PATH")

// A toolchain is what go env says in one module.
type toolchain struct {
	GOROOT, GOVERSION, GOOS, GOARCH, GOFLAGS, GOCACHE, GOMODCACHE string

	Cgo   string `json:"CGO_ENABLED"`
	flags flags
	tags  []string // Those that the release, the architecture's level and experiments set.
}

// toolchain asks in the module that holds dir, since a module may choose its own Go version.
func (l *language) toolchain(ctx context.Context, c *lang.Copy, dir string, env []string) (*toolchain, error) {
	module := l.index.Module(dir)
	ask := func(more []string, args ...string) ([]byte, error) {
		return c.Output(ctx, scratch.Command{Args: args, Dir: module, Env: slices.Concat(env, more)})
	}
	return l.toolchains.Get(fmt.Sprintf("%q %q", module, env), func() (*toolchain, error) {
		const query = "go env -json GOROOT GOVERSION GOOS GOARCH GOFLAGS GOCACHE GOMODCACHE CGO_ENABLED"
		out, err := ask(nil, strings.Fields(query)...)
		t := &toolchain{tags: slices.Concat(build.Default.ToolTags, build.Default.ReleaseTags)}
		if err == nil {
			err = json.Unmarshal(out, t)
		}
		switch {
		case errors.Is(err, exec.ErrNotFound):
			return nil, errNoGo
		case err != nil:
			return nil, fmt.Errorf("`go env` fails in %s; mend that first:\n%w", path.Join(l.Checkout, module), err)
		case version.IsValid(t.GOVERSION) && version.Compare(t.GOVERSION, "go"+oldestGo) < 0:
			const cure = "upgrade Go (go.mod may stay as it is)"
			return nil, fmt.Errorf("the Go toolchain is %s and guardprobe needs %s or later; %s", t.GOVERSION, oldestGo, cure)
		}
		t.flags = newFlags(strings.ReplaceAll(t.GOFLAGS, c.Root, l.Checkout), l.Settings.Go.Tags, l.Settings.Go.Flags)
		const tags = `{{join context.ToolTags " "}} {{join context.ReleaseTags " "}}`
		own := []string{"GO111MODULE=off", "GOFLAGS=-e"} // No fault of the module's matters then.
		if out, err := ask(own, filepath.Join(t.GOROOT, "bin", "go"), "list", "-f", tags, "unsafe"); err == nil {
			t.tags = strings.Fields(string(out))
		}
		return t, nil
	})
}

func (l *language) Tools(ctx context.Context, c *lang.Copy) ([]report.Tool, error) {
	tools, err := l.toolchain(ctx, c, ".", nil)
	if err != nil {
		return nil, err
	}
	return []report.Tool{{Name: "go", Version: strings.TrimPrefix(tools.GOVERSION, "go")}}, nil
}

// workspace says how the packages around a folder are loaded: by a process of the copy like any other.
func (l *language) workspace(ctx context.Context, c *lang.Copy, dir string) (golang.Workspace, error) {
	tools, err := l.toolchain(ctx, c, dir, nil)
	if err != nil {
		return golang.Workspace{}, err
	}
	run := func(ctx context.Context, dir string, args []string) ([]byte, error) {
		env := slices.Concat(thriftyCollector(), l.env(c, tools))
		return c.Output(ctx, scratch.Command{Args: append([]string{"go"}, args...), Dir: dir, Env: env})
	}
	return golang.Workspace{Root: c.Root, Flags: tools.flags.build, Go: run, Temp: c.Temp, ReadFile: c.ReadFile}, nil
}

// env returns the environment of the go command. A guard's own GOFLAGS is already part of the toolchain's.
func (l *language) env(c *lang.Copy, tools *toolchain, more ...string) []string {
	return slices.Concat(c.Env, more, []string{l.goflags(c, tools)})
}

func (l *language) goflags(c *lang.Copy, tools *toolchain, more ...string) string {
	return strings.ReplaceAll(tools.flags.goflags(), l.Checkout+"/", c.Root+"/") + quoted(more)
}

// onPath puts the toolchain first on PATH, as go test does for test binaries.
func (t *toolchain) onPath(c *lang.Copy, env ...string) string {
	return c.Prepended("PATH", filepath.Join(t.GOROOT, "bin"), env...)
}

// includes reports whether file names and build constraints let this file into its package.
func (t *toolchain) includes(tree inject.Tree, file string) bool {
	constraints := build.Context{
		GOOS:       t.GOOS,
		GOARCH:     t.GOARCH,
		Compiler:   "gc",
		CgoEnabled: t.Cgo == "1",
		BuildTags:  slices.Concat(t.flags.tags, t.tags),
		JoinPath:   path.Join,
		OpenFile: func(name string) (io.ReadCloser, error) {
			data, err := tree.ReadFile(name)
			return io.NopCloser(bytes.NewReader(data)), err
		},
	}
	for _, mode := range []string{"race", "msan", "asan"} {
		if slices.Contains(t.flags.build, "-"+mode) {
			constraints.BuildTags = append(constraints.BuildTags, mode)
		}
	}
	match, err := constraints.MatchFile(path.Dir(file), path.Base(file))
	return match || err != nil
}

package golang

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/scratch"
)

// keptBinaries bounds the test binaries of one copy. Keeping some lets go skip the link for bytes that it has seen.
const keptBinaries = 12

// A testBinary is a compiled test package, or the reason why there is none.
type testBinary struct {
	path      string
	root      string // The copy that it was built in, which runtime.Caller names.
	complaint string
}

// build compiles the tests of dir as the copy has them. Within one run, equal bytes give the same binary.
func (l *language) build(
	ctx context.Context, c *lang.Copy, tools *toolchain, dir string, env []string, flags ...string,
) (testBinary, error) {
	folder := filepath.Join(c.Store, "go", digest(slices.Concat([]string{dir, c.State}, env, flags)...))
	compile := func() (testBinary, error) {
		if err := makeRoom(folder); err != nil {
			return testBinary{}, err
		}
		return l.compile(ctx, c, tools, dir, env, folder, flags...)
	}
	if c.State == "" {
		return compile()
	}
	b, err := l.binaries.Get(folder, compile)
	if _, missing := os.Stat(b.path); err == nil && b.complaint == "" && missing != nil {
		return compile()
	}
	return b, err
}

// compile puts the test binary of dir into a folder.
func (l *language) compile(
	ctx context.Context, c *lang.Copy, tools *toolchain, dir string, env []string, folder string, flags ...string,
) (testBinary, error) {
	out := filepath.Join(folder, path.Base(path.Join(c.Root, dir))+".test")
	args := append([]string{"go", "test", "-c", "-vet=off", "-o", out}, flags...)
	if !tools.flags.has("ldflags") {
		args = append(args, "-ldflags=-s -w") // As go test does for a binary that it only runs.
	}
	// Go trusts a binary by its header, so one that a kill cut short or that was damaged since must go first.
	if sealed, _ := c.ReadFile(out + ".seal"); string(sealed) != seal(out) {
		if err := os.RemoveAll(out); err != nil {
			return testBinary{}, err
		}
	}
	command := scratch.Command{Args: append(args, "."), Dir: dir, Env: l.env(c, tools, env...), Timeout: lang.ToolLimit}
	exit, err := c.Run(ctx, command)
	switch {
	case err != nil:
		return testBinary{}, err
	case exit.Code != 0, strings.Contains(exit.Output, "[no test files]"):
		return testBinary{complaint: strings.TrimSpace(exit.Output) + "\n"}, nil
	}
	return testBinary{path: out, root: c.Root}, c.WriteFile(out+".seal", []byte(seal(out)))
}

// seal describes a file closely enough to tell that it has been written to.
func seal(file string) string {
	info, err := os.Lstat(file)
	if err != nil {
		return "missing"
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// makeRoom makes the folder for a binary, and removes the least recently used ones beside it.
func makeRoom(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	now := time.Now()
	if err := os.Chtimes(dir, now, now); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Dir(dir))
	if err != nil || len(entries) <= keptBinaries {
		return err
	}
	oldest, since := "", now
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(since) {
			oldest, since = filepath.Join(filepath.Dir(dir), entry.Name()), info.ModTime()
		}
	}
	return os.RemoveAll(oldest)
}

func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))[:16]
}

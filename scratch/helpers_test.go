//go:build unix

package scratch_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/guardprobe/guardprobe/scratch"
	"github.com/guardprobe/guardprobe/scratch/internal/git"
)

// project returns a folder in which the script has run, and gives the test a cache and git settings of its own.
// The folder's parent is the test's too.
func project(t *testing.T, script string) string {
	t.Helper()
	base := must(filepath.EvalSymlinks(t.TempDir()))(t)
	t.Setenv("GUARDPROBE_CACHE", filepath.Join(base, "cache"))
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(base, "gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	sh(t, base, `mkdir shop; printf '[user]\nname=test\nemail=test@example.com\n' >gitconfig
		printf '[init]\ndefaultBranch=main\n[protocol "file"]\nallow=always\n' >>gitconfig`)
	dir := filepath.Join(base, "shop")
	sh(t, dir, script)
	return dir
}

// sh runs a script, in which `save` commits everything, and returns its output.
func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", "save() { git add -A; git commit -qm \"${1:-change}\"; }\n"+script)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, git.Environ(), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		ok(t, err)
		return value
	}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func says(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one that says %q", err, word)
		}
	}
}

func open(t *testing.T, dir string) *scratch.Repo {
	t.Helper()
	repo := must(scratch.Open(t.Context(), dir))(t)
	t.Cleanup(func() { ok(t, repo.Close()) })
	return repo
}

func working(t *testing.T, repo *scratch.Repo) *scratch.Snapshot {
	t.Helper()
	return must(repo.WorkingTree(t.Context()))(t)
}

func revision(t *testing.T, repo *scratch.Repo, rev string) *scratch.Snapshot {
	t.Helper()
	return must(repo.Revision(t.Context(), rev))(t)
}

func read(t *testing.T, s *scratch.Snapshot, path string) string {
	t.Helper()
	return string(must(s.ReadFile(path))(t))
}

func copyOf(t *testing.T, repo *scratch.Repo, s *scratch.Snapshot) *scratch.Copy {
	t.Helper()
	c := must(repo.NewCopy(t.Context()))(t)
	t.Cleanup(func() { ok(t, c.Close()) })
	ok(t, c.Reset(t.Context(), s))
	return c
}

// copied returns a copy of the working tree in dir, and its snapshot.
func copied(t *testing.T, dir string) (*scratch.Copy, *scratch.Snapshot) {
	t.Helper()
	repo := open(t, dir)
	s := working(t, repo)
	return copyOf(t, repo, s), s
}

func shell(script string) scratch.Command {
	return scratch.Command{Args: []string{"sh", "-ec", script}, Timeout: time.Minute}
}

// in runs a script that must succeed in a copy, and returns its output.
func in(t *testing.T, c *scratch.Copy, script string) string {
	t.Helper()
	exit := must(c.Run(t.Context(), shell(script)))(t)
	if exit.Code != 0 {
		t.Fatalf("%s: exit %d\n%s", script, exit.Code, exit.Output)
	}
	return strings.TrimSpace(exit.Output)
}

// contents describes everything under dir by its mode and content.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	found, dir := map[string]string{}, filepath.Clean(dir)
	ok(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		ok(t, err)
		info := must(entry.Info())(t)
		target, _ := os.Readlink(name)
		var data []byte
		if info.Mode().IsRegular() {
			data = must(os.ReadFile(name))(t)
		}
		found[name[len(dir):]] = fmt.Sprintf("%v %s %.6x", info.Mode(), target, sha256.Sum256(data))
		return nil
	}))
	return found
}

// settle lets the file system's clock move on, so that stamps are trusted from here.
func settle() { time.Sleep(40 * time.Millisecond) }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

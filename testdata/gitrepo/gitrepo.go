// Package gitrepo gives tests a repository of their own.
package gitrepo

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Repo is the root of a checkout.
type Repo string

// New returns a repository whose first commit has some files.
func New(t testing.TB, files map[string]string) Repo {
	t.Helper()
	repo := Repo(t.TempDir())
	repo.git(t, "init", "--quiet", "--initial-branch=main")
	repo.Commit(t, files)
	return repo
}

// Commit writes some files, removes those with no content, and commits all.
func (r Repo) Commit(t testing.TB, files map[string]string) {
	t.Helper()
	r.CommitAs(t, "change", files)
}

// CommitAs is Commit with a message.
func (r Repo) CommitAs(t testing.TB, message string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(string(r), name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
		if content == "" {
			err = errors.Join(err, os.Remove(path))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	r.git(t, "add", "--all")
	r.git(t, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "-m", message)
}

func (r Repo) git(t testing.TB, args ...string) {
	t.Helper()
	git := exec.CommandContext(t.Context(), "git", append([]string{"-c", "maintenance.auto=false"}, args...)...)
	git.Dir = string(r)
	git.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

// Main runs a package's tests with a guardprobe cache of their own, and returns the exit code.
func Main(m *testing.M) int {
	cache, err := os.MkdirTemp("", "guardprobe-cache-")
	if err = errors.Join(err, os.Setenv("GUARDPROBE_CACHE", cache)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(cache)
	return m.Run()
}

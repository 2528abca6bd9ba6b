// Package session sets up what every command needs: the repository, the guard file, the copies and the report.
package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/outcome"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/runner/gotest"
	"github.com/guardprobe/guardprobe/probe/internal/runner/jstest"
	"github.com/guardprobe/guardprobe/probe/internal/runner/junit"
	"github.com/guardprobe/guardprobe/probe/internal/runner/pytest"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// languages lists the ecosystems. Each returns nil for a project that does not use it.
var languages = []func(runner.Project) runner.Language{
	junit.New, // First, since the guard file names its files outright.
	gotest.New,
	pytest.New,
	jstest.New,
}

// Options are the settings that all commands share.
type Options struct {
	Dir, Config string
	Limits      trial.Limits
	Progress    func(done, total int, what string)
}

// A Session is one command's work in one repository.
type Session struct {
	Dir       string // Where the user stands.
	Repo      *scratch.Repo
	Site      *trial.Site
	Settings  *guardfile.File
	GuardFile string // The absolute path of the guard file, whether or not there is one.
	HasGuards bool   // Whether there is.
	Outcome   *outcome.Builder
	Patches   map[string][]byte // Declared patches that are to be read from here, not from the tree.

	measured    *scratch.Snapshot
	progress    func(done, total int, what string)
	mu          sync.Mutex
	done, total int
}

// Open finds the repository and reads its guard file.
func Open(ctx context.Context, command string, opts Options) (*Session, error) {
	dir, err := filepath.Abs(cmp.Or(opts.Dir, "."))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot work in %s (%w); name an existing folder of the repository", opts.Dir, err)
	}
	repo, err := scratch.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	s := &Session{Dir: dir, Repo: repo, Site: trial.NewSite(repo, opts.Limits), Outcome: outcome.New(command), progress: opts.Progress}
	if err := s.readGuardFile(opts.Config); err != nil {
		return nil, errors.Join(err, repo.Close())
	}
	repo.Keep = s.Settings.Copy
	return s, nil
}

// Close ends every child process and releases the copies.
func (s *Session) Close() error { return errors.Join(s.Site.Close(), s.Repo.Close()) }

func (s *Session) readGuardFile(config string) error {
	s.Settings, s.GuardFile = &guardfile.File{}, s.Absolute(config)
	if config == "" {
		name, err := guardfile.Find(func(name string) bool { return Exists(filepath.Join(s.Repo.Root, name)) })
		if s.GuardFile = filepath.Join(s.Repo.Root, cmp.Or(name, guardfile.Name)); name == "" {
			return err
		}
	}
	data, err := os.ReadFile(s.GuardFile)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no guard file at %s; check --config, or write one with `guardprobe init`", s.GuardFile)
	} else if err != nil {
		return fmt.Errorf("cannot read the guard file: %w", err)
	}
	s.HasGuards = true
	s.Settings, err = guardfile.Parse(s.GuardFileName(), data)
	return err
}

// AllowWrite lets confined runs write to some folders outside the copy.
func (s *Session) AllowWrite(typed []string) error {
	if len(typed) > 0 && s.Outcome.Report.Sandboxed {
		return errors.New("--sandbox lets nothing write outside its copy; leave out either it or --allow-write")
	}
	var dirs []string
	for _, dir := range typed {
		if !Exists(s.Absolute(dir)) {
			return fmt.Errorf("--allow-write %s: there is no such folder; make it first", dir)
		}
		dirs = append(dirs, s.Absolute(dir))
	}
	s.Site.AllowWrite(dirs)
	return nil
}

// Absolute resolves a path that the user typed.
func (s *Session) Absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.Dir, path)
}

// GuardFileName returns the guard file's path from the repository's root, or in full if it is elsewhere.
func (s *Session) GuardFileName() string {
	if rel, err := filepath.Rel(s.Repo.Root, s.GuardFile); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return s.GuardFile
}

// Lab returns a lab whose clean tree is the snapshot with some files laid over it.
func (s *Session) Lab(snapshot *scratch.Snapshot, overlay ...inject.File) *trial.Lab {
	project := runner.Project{Checkout: s.Repo.Root, Tree: runner.Over(snapshot, overlay), Settings: s.Settings}
	return s.Site.NewLab(project, snapshot, overlay, languages)
}

// Tests lists the tests that the working tree's runners would run.
func (s *Session) Tests(ctx context.Context) ([]runner.Test, error) {
	subject, err := s.Repo.WorkingTree(ctx)
	if err != nil {
		return nil, err
	}
	lab := s.Lab(subject)
	return lab.TestsOf(ctx, lab.Languages)
}

// Require checks that the programs which run a test are installed, and names them in the report.
func (s *Session) Require(ctx context.Context, lab *trial.Lab, test runner.Test) error {
	lang := lab.Owner(test.File)
	if lang == nil {
		return nil
	}
	tools, err := lab.Tools(ctx, lang)
	s.Outcome.Runners(tools...)
	return err
}

// InShard reports whether this run's shard takes the guard with this key. The share depends on nothing else,
// so a guard stays in its shard as others come and go.
func (s *Session) InShard(key string) bool {
	shard := s.Outcome.Report.Shard
	sum := sha256.Sum256([]byte(key))
	return shard == nil || int(binary.BigEndian.Uint32(sum[:])>>1)%shard.Count == shard.Index-1
}

// Share returns this shard's tests. Subtests and rows stay with the test that holds them.
func (s *Session) Share(tests []runner.Test) []runner.Test {
	return slices.DeleteFunc(tests, func(t runner.Test) bool { return !s.InShard(t.Top().ID()) })
}

// Expect adds pieces of work to the progress display.
func (s *Session) Expect(n int) { s.advance(0, n, "") }

// Done counts one piece of work as finished.
func (s *Session) Done(what string) { s.advance(1, 0, what) }

func (s *Session) advance(done, total int, what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done, s.total = s.done+done, s.total+total
	if s.progress != nil {
		s.progress(s.done, s.total, what)
	}
}

// Describe names a snapshot for the report.
func Describe(name string, snapshot *scratch.Snapshot) report.Tree {
	return report.Tree{Name: name, Commit: snapshot.Commit, Tree: snapshot.Tree, Dirty: snapshot.Dirty}
}

// Declares reports whether a file is the guard file or one of its patches.
func (s *Session) Declares(file string) bool {
	for _, guard := range s.Settings.Guards {
		for _, d := range guard.Defects {
			if d.File == file && (d.Kind == "patch" || d.Kind == "reverse") {
				return true
			}
		}
	}
	return file == s.GuardFileName()
}

// Package session sets up what every command needs: the repository, the guard file, the copies and the report.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/shell"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/scratch"
)

// Options are the settings that all commands share.
type Options struct {
	Dir, Config string
	Cache       string
	Limits      trial.Limits
	Terms       judge.Terms
	Sandbox     bool
	Secrets     []string // Files that the sandbox must hide.
	Progress    func(done, total int, what string)

	// Tests of the core set these. Nil is all the languages that guardprobe has, and scratch copies.
	Languages []func(lang.Project) lang.Language
	NewDisk   func(context.Context) (trial.Disk, error)
}

// A Session is one command's work in one repository.
type Session struct {
	Dir       string // Where the user stands.
	Repo      *scratch.Repo
	Pool      *trial.Pool
	Settings  *guardfile.File
	GuardFile string // The absolute path of the guard file, whether or not there is one.
	HasGuards bool   // Whether there is.
	Report    *judge.Builder

	options  Options
	command  string
	shard    Shard
	measured *scratch.Snapshot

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
	repo.Cache = opts.Cache
	if opts.Languages == nil {
		opts.Languages = languages
	}
	if opts.NewDisk == nil {
		opts.NewDisk = trial.Copies(repo)
	}
	s := &Session{
		Dir:     dir,
		Repo:    repo,
		Pool:    trial.NewPool(opts.Limits, opts.NewDisk),
		Report:  judge.New(command, opts.Terms),
		options: opts,
		command: command,
	}
	s.Report.Header.Sandboxed = opts.Sandbox
	if err := s.readGuardFile(opts.Config); err != nil {
		return nil, errors.Join(err, repo.Close())
	}
	repo.Keep = s.Settings.Copy
	if opts.Sandbox {
		if err := repo.Sandbox(ctx, opts.Secrets...); err != nil {
			return nil, errors.Join(err, repo.Close())
		}
	}
	return s, nil
}

// Close ends every child process and releases the copies.
func (s *Session) Close() error { return errors.Join(s.Pool.Close(), s.Repo.Close()) }

func (s *Session) readGuardFile(config string) error {
	s.Settings, s.GuardFile = &guardfile.File{}, s.Absolute(config)
	if config == "" {
		name, err := guardfile.Find(func(name string) bool { return Exists(filepath.Join(s.Repo.Root, name)) })
		s.GuardFile = filepath.Join(s.Repo.Root, cmp.Or(name, guardfile.Name))
		if name == "" {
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
	if len(typed) > 0 && s.options.Sandbox {
		return errors.New("--sandbox lets nothing write outside its copy; leave out either it or --allow-write")
	}
	for _, dir := range typed {
		if !Exists(s.Absolute(dir)) {
			return fmt.Errorf("--allow-write %s: there is no such folder; make it first", dir)
		}
		s.Pool.Writable = append(s.Pool.Writable, s.Absolute(dir))
	}
	return nil
}

// CanConfine reports whether a confined run is kept from writing outside its copy on this machine.
func (s *Session) CanConfine() bool { return scratch.CanConfine() == nil || s.options.Sandbox }

// NoteConfinement tells the user if generated defects cannot be confined on this machine.
func (s *Session) NoteConfinement() {
	if err := scratch.CanConfine(); err != nil && !s.options.Sandbox {
		s.Report.Note("Generated defects run unconfined here (%v), "+
			"so a test under one can change any file that you can.", err)
	}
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

// Project returns a project whose clean tree is the snapshot with some files laid over it.
func (s *Session) Project(snapshot *scratch.Snapshot, overlay ...inject.File) *trial.Project {
	return s.ProjectUnder(s.Settings, snapshot, overlay)
}

// ProjectUnder is Project with other settings than the session's.
func (s *Session) ProjectUnder(rules *guardfile.File, tree *scratch.Snapshot, overlay []inject.File) *trial.Project {
	return s.Pool.Open(trial.Setup{
		Project:   lang.Project{Checkout: s.Repo.Root, Tree: tree, Settings: rules, Note: s.Report.Note},
		Overlay:   overlay,
		Languages: s.options.Languages,
		Shell:     shell.Runner{},
	})
}

// Expect adds pieces of work to the progress display.
func (s *Session) Expect(n int) { s.advance(0, n, "") }

// Done counts one piece of work as finished.
func (s *Session) Done(what string) { s.advance(1, 0, what) }

func (s *Session) advance(done, total int, what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done += done
	s.total += total
	if s.options.Progress != nil {
		s.options.Progress(s.done, s.total, what)
	}
}

// Declares reports whether a file is the guard file, or one of the patches of some settings.
func (s *Session) Declares(settings *guardfile.File, file string) bool {
	for _, guard := range settings.Guards {
		for _, d := range guard.Defects {
			if d.File == file && (d.Kind == "patch" || d.Kind == "reverse") {
				return true
			}
		}
	}
	return file == s.GuardFileName()
}

package probe

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/trial"

	"github.com/guardprobe/guardprobe/report"
)

// List returns the id of every test in the working tree.
func List(ctx context.Context, opts Options) (ids []string, err error) {
	s, err := opts.open(ctx, "list")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	tests, err := s.Tests(ctx)
	for _, test := range tests {
		ids = append(ids, test.ID())
	}
	return ids, err
}

// Explain returns the repository's last report, cut down to the guards with this name or id and their findings.
func Explain(ctx context.Context, opts Options, guard string) (_ *report.Report, err error) {
	s, err := opts.open(ctx, "explain")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	r, err := readLast(s)
	if err != nil {
		return nil, err
	}
	var ids []string
	var guards []report.Guard
	for _, g := range r.Guards {
		if g.Name == guard {
			guards = append(guards, g)
		}
		if len(ids) == 0 || ids[len(ids)-1] != g.ID {
			ids = append(ids, g.ID)
		}
	}
	if guards == nil {
		i, err := trial.Index(ids, guard)
		if err != nil {
			return nil, fmt.Errorf("explain knows only the last run (%s), so measure the test again if that left it out: %w",
				r.Command, err)
		}
		guards = filter(r.Guards, func(g report.Guard) bool { return g.ID == ids[i] })
	}
	r.Findings = filter(r.Findings, func(f report.Finding) bool {
		return f.Guard == guards[0].ID && (opensWith(f, guards) || !opensWith(f, r.Guards))
	})
	r.Guards = guards
	if change := changeSinceLast(s, guards); change != "" {
		r.Notes = append(r.Notes, change+". Run that again to see what holds now.")
	}
	return r, nil
}

// changeSinceLast tells of a file of some guards or of their defects that is missing or newer than the last report.
func changeSinceLast(s *session.Session, guards []report.Guard) string {
	path, _ := lastPath(s) // It has just been read.
	last, err := os.Stat(path)
	if err != nil {
		return ""
	}
	var files []string
	for _, g := range guards {
		files = append(files, g.File)
		for _, t := range g.Trials {
			files = append(files, t.Defect.File)
		}
	}
	for _, file := range files {
		now, err := os.Stat(filepath.Join(s.Repo.Root, file))
		if errors.Is(err, fs.ErrNotExist) {
			return file + " is not in the checkout now, though the last run names it"
		}
		if err == nil && !now.IsDir() && now.ModTime().After(last.ModTime()) {
			return file + " has been saved since the last run"
		}
	}
	return ""
}

// opensWith reports whether a finding is the verdict of one of these guards. Several guards may share a test's id.
func opensWith(f report.Finding, guards []report.Guard) bool {
	return slices.ContainsFunc(guards, func(g report.Guard) bool {
		return g.ID == f.Guard && strings.HasPrefix(f.Message, judge.Title(g)+" "+g.Detail)
	})
}

func filter[T any](all []T, keep func(T) bool) []T {
	kept := []T{}
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func lastPath(s *session.Session) (string, error) {
	cache, err := s.Repo.CacheDir()
	return filepath.Join(cache, "reports", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(s.Repo.Root)))), err
}

func keepLast(s *session.Session, r *report.Report) error {
	path, err := lastPath(s)
	var data bytes.Buffer
	if err := errors.Join(err, r.Write(&data)); err != nil {
		return err
	}
	return session.WriteFile(path, data.Bytes())
}

func readLast(s *session.Session) (*report.Report, error) {
	path, err := lastPath(s)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no earlier run in this repository to explain; run another guardprobe command first")
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := report.Read(file)
	if err != nil {
		return nil, errors.New("the record of the last run is damaged; run that command again")
	}
	return r, nil
}

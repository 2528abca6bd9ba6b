package audit

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/scratch"
)

// choose returns the project, and those of its tests that the paths, --since and --test leave. It may hold
// tests that the runners' settings leave out.
func choose(
	ctx context.Context, s *session.Session, subject *scratch.Snapshot, opts Options,
) (project *trial.Project, tests []model.Test, err error) {
	roots, err := rootsOf(s, opts.Paths)
	if err != nil {
		return nil, nil, err
	}
	switch {
	case len(opts.Tests) > 0:
		project = s.Project(subject)
		tests, err = named(ctx, project, opts.Tests, roots)
	case opts.Since != "":
		project, tests, err = touchedSince(ctx, s, subject, opts.Since)
	default:
		project = s.Project(subject)
		tests, err = listUnder(ctx, s, project, roots)
		s.Report.Unread(session.Unread(project, roots.hold))
	}
	return project, slices.DeleteFunc(tests, func(test model.Test) bool { return !roots.hold(test.File) }), err
}

func named(ctx context.Context, project *trial.Project, ids []string, roots roots) ([]model.Test, error) {
	tests, err := session.Named(ctx, project, ids, roots.hold)
	for _, test := range tests {
		if _, ok := project.Owner(test.File).(lang.Auditor); !ok {
			return nil, fmt.Errorf("%s is in a language that guardprobe cannot audit; "+
				"declare its defects in the guard file instead", test.ID())
		}
	}
	return tests, err
}

func touchedSince(
	ctx context.Context, s *session.Session, subject *scratch.Snapshot, rev string,
) (*trial.Project, []model.Test, error) {
	base, err := s.Repo.Revision(ctx, rev)
	if err != nil {
		return nil, nil, err
	}
	s.MeasureAgainst(rev, base)
	change := s.Compare(base, subject)
	touched, err := change.Touched(ctx)
	return change.Now, outline.Chosen(touched), err
}

// listUnder lists the languages that have a file under the roots, so that the others' tools are not needed. One
// that cannot be listed, and has no file there that looks like a test, does not keep the others' tests from an audit.
// Only its runner could tell that it has none, so the run is then not verified.
func listUnder(ctx context.Context, s *session.Session, project *trial.Project, roots roots) ([]model.Test, error) {
	var tests []model.Test
	var needed, spared error
	for _, language := range project.Languages() {
		isThere := func(file string) bool { return language.Owns(file) && roots.hold(file) }
		files := lang.Where(project.Tree.Paths(), isThere)
		if len(files) == 0 {
			continue
		}
		listed, err := project.Tests(ctx, language)
		tests = append(tests, listed...)
		mayBeTest := func(file string) bool {
			return project.SideOf(file) == model.TestSide && !lang.InFolder(file, "testdata")
		}
		if roots == nil || slices.ContainsFunc(files, mayBeTest) {
			needed = errors.Join(needed, err)
		} else {
			spared = errors.Join(spared, err)
		}
	}
	if needed != nil || !slices.ContainsFunc(tests, func(test model.Test) bool { return roots.hold(test.File) }) {
		return tests, errors.Join(needed, spared)
	}
	if spared != nil {
		why, _, _ := strings.Cut(spared.Error(), "\n")
		s.Report.Note("Some files under these paths may hold tests, and their language was not listed: %s", why)
		s.Report.Unverified()
	}
	return tests, nil
}

// withoutUninstalled puts one entry for each file in place of the tests of packages that are not installed, such as a
// repository's examples. If there are no other tests they stay, and their runner says what it lacks.
func withoutUninstalled(tests []model.Test) (kept []model.Test) {
	if !slices.ContainsFunc(session.Included(tests), func(test model.Test) bool { return test.Uninstalled == "" }) {
		return tests
	}
	entered := map[string]bool{}
	for _, test := range tests {
		switch {
		case test.Uninstalled == "" || test.Excluded != "":
			kept = append(kept, test)
		case !entered[test.File]:
			entered[test.File] = true
			entry := model.Test{File: test.File, Line: 1, Excluded: "it is not installed", Unsupported: test.Uninstalled}
			kept = append(kept, entry)
		}
	}
	return kept
}

// roots are files and folders, from the repository's root. None is the whole repository.
type roots []string

// rootsOf resolves the paths that the user typed. A folder takes in all below it, with or without Go's "/...".
func rootsOf(s *session.Session, paths []string) (found roots, err error) {
	for _, typed := range paths {
		absolute := s.Absolute(strings.TrimSuffix(typed, "..."))
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			absolute = resolved
		}
		rel, err := filepath.Rel(s.Repo.Root, absolute)
		if err != nil || !filepath.IsLocal(rel) || !session.Exists(absolute) {
			return nil, fmt.Errorf("%s is no file or folder of the repository at %s; name a test with --test",
				typed, s.Repo.Root)
		}
		found = append(found, filepath.ToSlash(rel))
	}
	return found, nil
}

func (r roots) hold(file string) bool {
	return r == nil || slices.ContainsFunc(r, func(root string) bool {
		return root == "." || file == root || strings.HasPrefix(file, root+"/")
	})
}

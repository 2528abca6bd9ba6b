package review

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/run"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

var (
	// runnerSettings say how tests run and nothing else. The subject's are never used.
	runnerSettings = regexp.MustCompile(`^(\.?pytest\.(ini|toml)|tox\.ini|bunfig\.toml|` +
		`(jest|vitest)\.(config|setup|workspace)\.\w+|\.mocharc\.\w+|mocha\.opts|sitecustomize\.py)$`)
	// sharedSettings hold a runner's settings among others. The subject's are used only where the agreed tree has none.
	sharedSettings = regexp.MustCompile(`^(pyproject\.toml|setup\.cfg|package\.json|` +
		`vite\.config\.\w+|babel\.config\.\w+|\.babelrc)$`)
	// runnerSection marks a shared settings file that sets up a runner.
	runnerSection = regexp.MustCompile(`tool[.:]pytest|"(jest|mocha)"\s*:\s*\{|\btest\s*:`)
)

// toolFolders hold no agreed examples.
var toolFolders = []string{".git", "node_modules", "__pycache__", ".venv"}

// Agreed returns the agreed examples that a revision or a folder holds, and how the report names them.
// A folder's tree is a digest of its files.
func Agreed(ctx context.Context, s *session.Session, source string) (lang.Tree, report.Tree, error) {
	snapshot, notRevision := s.Repo.Revision(ctx, source)
	if notRevision == nil {
		return snapshot, session.Describe(source, snapshot), nil
	}
	dir, err := filepath.EvalSymlinks(s.Absolute(source))
	info, _ := os.Stat(dir)
	if err != nil || info == nil || !info.IsDir() {
		return nil, report.Tree{}, fmt.Errorf("--acceptance %s is no folder, and as a revision: %w", source, notRevision)
	}
	if rel, err := filepath.Rel(s.Repo.Root, dir); err == nil && filepath.IsLocal(rel) {
		return nil, report.Tree{}, fmt.Errorf("--acceptance %s is inside the checkout, which the change controls; "+
			"name a revision, or a folder elsewhere", source)
	}
	var files []inject.File
	digest := sha256.New()
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains(toolFolders, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		f := inject.File{Path: name, Mode: 0o644}
		if info, err := entry.Info(); err == nil && info.Mode()&0o100 != 0 {
			f.Mode = 0o755
		}
		f.Data, err = os.ReadFile(filepath.Join(dir, name))
		fmt.Fprintf(digest, "%q %o %x\n", f.Path, f.Mode, sha256.Sum256(f.Data))
		files = append(files, f)
		return err
	})
	name := report.Tree{Name: source, Tree: fmt.Sprintf("sha256:%x", digest.Sum(nil))}
	return lang.Over(emptyTree{}, files), name, err
}

type emptyTree struct{}

func (emptyTree) ReadFile(string) ([]byte, error) { return nil, fs.ErrNotExist }
func (emptyTree) Mode(string) (fs.FileMode, bool) { return 0, false }
func (emptyTree) Paths() []string                 { return nil }

// accept runs the agreed tests, under the agreed settings and guard file, on the subject's source.
func (r *review) accept(ctx context.Context, source string) error {
	agreed, name, err := Agreed(ctx, r.Session, source)
	if err != nil {
		return err
	}
	r.Report.Header.Acceptance = &name
	theirs, err := r.rulesOf(agreed)
	if err != nil {
		return fmt.Errorf("the guard file of %s: %w", source, err)
	}
	settings := r.Settings
	if _, exists := agreed.Mode(theirs.name); exists {
		settings = theirs.File
	}
	project, files, err := r.agreedProject(agreed, settings)
	if err != nil {
		return err
	}
	tests, err := session.Affected(ctx, project, files)
	if err != nil {
		return err
	}
	if len(tests)+len(theirs.Guards) == 0 {
		return fmt.Errorf("--acceptance %s has no test and no guard; "+
			"its files need the paths that they have in the repository", source)
	}
	if err := r.runAgreed(ctx, project, tests); err != nil {
		return err
	}
	guards := run.Declared{Guards: theirs.Guards, Patches: theirs.patchesOf(theirs.Guards...)}
	return r.tryDeclared(ctx, project, guards, r.CommentWaivers(project.Tree))
}

// agreedProject returns the subject with its whole test side and its runner settings replaced, and the agreed test
// files.
func (r *review) agreedProject(agreed lang.Tree, settings *guardfile.File) (_ *trial.Project, tests []string, _ error) {
	var all, overlay []inject.File
	for _, file := range agreed.Paths() {
		if r.subject.Ignored(file) {
			continue
		}
		f, err := inject.Read(agreed, file)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, f)
	}
	joined, own := r.ProjectUnder(settings, r.subject, all), r.ProjectUnder(settings, r.subject, nil)
	for _, f := range all {
		isTest := joined.SideOf(f.Path) == model.TestSide
		name := path.Base(f.Path)
		if isTest || runnerSettings.MatchString(name) || sharedSettings.MatchString(name) {
			overlay = append(overlay, f)
		}
		if isTest && joined.Owner(f.Path) != nil {
			tests = append(tests, f.Path)
		}
	}
	for _, file := range r.subject.Paths() {
		if _, replaced := agreed.Mode(file); replaced || r.subject.Ignored(file) {
			continue
		}
		name := path.Base(file)
		if own.SideOf(file) == model.TestSide || runnerSettings.MatchString(name) {
			overlay = append(overlay, inject.File{Path: file, Absent: true})
		} else if sharedSettings.MatchString(name) && len(tests) > 0 {
			overlay = append(overlay, r.settingsOfBase(file)...)
		}
	}
	return r.ProjectUnder(settings, r.subject, overlay), tests, nil
}

// settingsOfBase takes a shared settings file from the base if the change edited it and it sets up a runner.
func (r *review) settingsOfBase(file string) []inject.File {
	now, _ := r.subject.ReadFile(file)
	old, err := inject.Read(r.base, file)
	if err != nil || bytes.Equal(now, old.Data) || !runnerSection.Match(now) {
		return nil
	}
	return []inject.File{old}
}

func (r *review) runAgreed(ctx context.Context, project *trial.Project, tests []model.Test) error {
	if err := r.Require(ctx, project, tests...); err != nil {
		return err
	}
	results, err := r.RunGroups(ctx, project, tests, session.Manner{})
	if err != nil {
		return err
	}
	for _, test := range tests {
		r.Report.Agreed(test, results.Run(test.ID()), r.subject.Tree)
	}
	r.Report.Measured()
	return nil
}

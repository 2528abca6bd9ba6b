package session

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/gate"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/scratch"
)

// A Change is the difference between two projects. Only its Reading method is safe for concurrent use.
type Change struct {
	outline.Change
	Before, Now *trial.Project
	// Kept has the source files that stay as they are when the change is undone. They may only serve its tests, which
	// would then go red whatever the code does.
	Kept []string

	ignored  []string // The files that git ignores, sorted.
	readings map[lang.Language]*Reading
}

// A Reading is what the outlines of one language show of a change.
type Reading struct {
	outline.Diff
	Added, Gone outline.Lack // What the guarded code has gained, and what it has lost.
}

// Compare sorts the files in which a subject differs from a base.
func (s *Session) Compare(base, subject *scratch.Snapshot) *Change {
	change := &Change{Before: s.Project(base), Now: s.Project(subject), readings: map[lang.Language]*Reading{}}
	change.ignored = lang.Where(subject.Paths(), subject.Ignored)
	declares := func(file string) bool { return s.Declares(s.Settings, file) }
	change.Change = outline.Sort(change.Before.Sides, change.Now.Sides, scratch.Changed(base, subject), declares)
	if slices.ContainsFunc(change.Code, change.IsCode) {
		steering := lang.Where(change.Code, gate.Change{Base: base, Now: subject}.OnlySteers)
		change.Kept = slices.Sorted(slices.Values(slices.Concat(change.NewCases, steering)))
	}
	return change
}

// IsCode tells a file of some language from data and settings.
func (c *Change) IsCode(file string) bool {
	return c.Now.Owner(file) != nil || c.Now.Sides.Claimed(file)
}

// Undone returns the files that are put back when the change is undone.
func (c *Change) Undone() []string {
	return lang.Where(c.Source, func(file string) bool { return !slices.Contains(c.Kept, file) })
}

// Reading returns the reading of a file's language. It is nil until Read has been asked for a test in that language,
// and for a language that cannot be read.
func (c *Change) Reading(file string) *Reading { return c.readings[c.Now.Owner(file)] }

// Read outlines some tests of the base and of the subject, and the changed code in their languages.
func (c *Change) Read(ctx context.Context, old, now []model.Test) error {
	for _, language := range c.Now.Languages() {
		frontend, ok := language.(lang.Frontend)
		oldFiles, newFiles := c.own(language, outline.Files(old)), c.own(language, outline.Files(now))
		if !ok || len(oldFiles)+len(newFiles) == 0 {
			continue
		}
		err := c.Now.With(ctx, func(w *trial.Worker) (err error) {
			if c.readings[language] == nil {
				c.readings[language], err = c.newReading(ctx, w, language, frontend)
			}
			if err != nil {
				return err
			}
			if err := c.readings[language].Base.Load(ctx, &w.Copy, oldFiles...); err != nil {
				return err
			}
			return c.readings[language].Now.Load(ctx, &w.Copy, slices.Concat(newFiles, oldFiles)...)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Change) newReading(
	ctx context.Context, w *trial.Worker, language lang.Language, outliner lang.Outliner,
) (*Reading, error) {
	diff := outline.Diff{
		Base: outline.NewIndex(c.Before.Tree, outliner, c.Before.SideOf),
		Now:  outline.NewIndex(c.Now.Tree, outliner, c.Now.SideOf),
		Code: c.own(language, c.TestSide),
		Data: c.own(nil, c.TestSide),
	}
	diff.Stored, _ = language.(lang.Snapshotter)
	source := c.own(language, c.Code)
	for _, index := range []*outline.Index{diff.Base, diff.Now} {
		if err := index.Load(ctx, &w.Copy, slices.Concat(diff.Code, source)...); err != nil {
			return nil, err
		}
	}
	added, gone := outline.NewLack(diff.Now, diff.Base, source), outline.NewLack(diff.Base, diff.Now, source)
	return &Reading{Diff: diff, Added: added, Gone: gone}, nil
}

// own returns those of some files that are code in a language. With nil it returns those that are no code.
func (c *Change) own(language lang.Language, files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return c.Now.Owner(file) != language })
}

// Touched returns the tests that the change added or edited. In a language that cannot be read, those are all tests
// of the changed files.
func (c *Change) Touched(ctx context.Context) (touched []outline.Touch, err error) {
	for _, language := range c.Now.Languages() {
		tests, err := c.nearChange(ctx, language)
		if err == nil {
			err = c.Read(ctx, nil, tests)
		}
		if err != nil {
			return nil, err
		}
		if reading := c.readings[language]; reading != nil {
			touched = append(touched, reading.Touched(tests)...)
			continue
		}
		for _, test := range tests {
			touched = append(touched, outline.Touch{Test: test})
		}
	}
	return touched, nil
}

// nearChange returns a language's tests that are in a changed file of the test side, or could load one. A test stands
// for its subtests and rows.
func (c *Change) nearChange(ctx context.Context, language lang.Language) ([]model.Test, error) {
	affected, err := affectedIn(ctx, c.Now, language, c.TestSide)
	files := map[string]bool{}
	for _, file := range slices.Concat(c.own(language, c.TestSide), outline.Files(affected)) {
		files[file] = true
	}
	if err != nil || len(files) == 0 {
		return nil, err
	}
	tests, err := c.Now.Tests(ctx, language)
	listed := map[string]bool{}
	for _, test := range tests {
		listed[test.ID()] = true
	}
	return slices.DeleteFunc(tests, func(test model.Test) bool {
		return !files[test.File] || test.Gathers || test.TopID() != test.ID() && listed[test.TopID()]
	}), err
}

package lang

import (
	"context"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A Project is what a language is made for: one tree and its settings.
type Project struct {
	Checkout string // The user's folder. It is only read.
	Tree     Tree
	Settings *guardfile.File
	SideOf   func(path string) model.Side     // By the rules of every language, and the guard file's.
	Note     func(format string, args ...any) // It tells the reader something about the run as a whole, once.
}

// A Language gives `run`, `list` and `fix --test` for one project. Its methods are safe for concurrent use on
// different copies. It may also be a Frontend, a Reverter, a Tracer, a Checker and an Auditor.
type Language interface {
	Runner
	// Owns reports whether the file is code in this language.
	Owns(path string) bool
	// Side says where the language's conventions put a file, code or not.
	Side(path string) model.Side
	// Prepare makes the copy run its own code. It is called after each change to the copy.
	Prepare(ctx context.Context, c *Copy) (Adaptation, error)
	// Tools names the programs that run the tests. Its error says what to install.
	Tools(ctx context.Context, c *Copy) ([]report.Tool, error)
	// List returns the tests of the clean copy.
	List(ctx context.Context, c *Copy) ([]model.Test, error)
	// Within returns the test that rest names inside a listed one, such as a subtest that only a run would reveal.
	Within(parent model.Test, rest string) (model.Test, bool)
}

// A RowFinder is a language whose tests can have rows with names of their own, as "adds 2" is a row of "adds %i".
type RowFinder interface {
	// Row returns the row of a listed test that an id names.
	Row(parent model.Test, id string) (model.Test, bool)
}

// A HelperSpotter is a language in which a single module among the source may be there only for tests.
type HelperSpotter interface {
	// MayServeTests reports whether a file looks so: it imports a library that makes up data, or declares tests.
	MayServeTests(file string) bool
}

// A Mocker is a language whose mocks may be generated from the guarded code.
type Mocker interface {
	// IsGeneratedMock reports such a file. It holds no expectation, and must fit the code that it stands in for.
	IsGeneratedMock(file string) bool
}

// A Runner runs tests.
type Runner interface {
	// Run runs the tests of one group and reports what the runner said. The error is for trouble that is not the
	// subject's.
	Run(ctx context.Context, c *Copy, req Request) (model.Events, error)
}

// An Adaptation points a copy's settings at the copy instead of the checkout.
type Adaptation struct {
	Files []inject.File
	Env   []string
}

// An Outliner reads syntax.
type Outliner interface {
	// Outline returns one outline for each of a tree's files, in order. The copy is only a place to start a parser.
	Outline(ctx context.Context, c *Copy, tree Tree, files []string) ([]*model.File, error)
}

// A Frontend is a language whose code can be read, so that a change can be followed to its tests.
type Frontend interface {
	Outliner
	// Affected returns the tests that could load one of these files, the likeliest first.
	Affected(ctx context.Context, c *Copy, files []string) ([]model.Test, error)
}

// A Divider is a language in which a listed test may run others that are declared apart from it, and are not listed.
type Divider interface {
	// Members returns those of a test, and whether they are all that it runs.
	Members(test model.Test) (members []model.Test, isAll bool)
}

// A Snapshotter is a language whose tests keep expected values in files that they do not name.
type Snapshotter interface {
	// Snapshots returns what a tree stores for a test.
	Snapshots(tree Tree, test model.Test) string
}

// A Change is the difference between a base and the project's tree.
type Change struct {
	Base   Tree
	Source []string        // The changed files of the guarded code.
	Lacks  map[string]bool // The names that the tests may use, and that the source lacks once those are undone.
}

// A Step is one way to undo a change, short of putting its files back whole.
type Step int

// The steps.
const (
	OldSource Step = iota // The whole old source, without the test-side code that cannot be loaded beside it.
	OldBodies             // New declarations stay, and changed ones get their old bodies back.
	GutNew                // The new functions return zero values.
)

// A Reversal is the defect of one step. One with no edits means that the step has none for the test.
type Reversal struct {
	inject.Defect
	Partial bool // The result may be a program that never existed.
}

// A Reverter makes defects of single declarations.
type Reverter interface {
	// Gut makes one function return zero values.
	Gut(ctx context.Context, c *Copy, file, name string) (inject.Defect, error)
	// Undo returns the defect of one step for a test.
	Undo(ctx context.Context, c *Copy, change Change, test model.Test, step Step) (Reversal, error)
	// Parts returns one defect for each part of the change to this language's code.
	Parts(ctx context.Context, c *Copy, change Change) ([]inject.Defect, error)
}

// A FileReverter is a language in which not every changed file can simply be put back.
type FileReverter interface {
	// OldFiles returns the whole old source. Changed holds the changed files of the test side.
	OldFiles(change Change, changed []string) (inject.Defect, error)
}

// A Tracer can show whether a test that stayed green used the defective code at all.
type Tracer interface {
	// Mark adds markers to a defect. Loading a changed file creates a file named loaded-* in dir, and running a
	// changed line creates one named reached. complete is false if some change has no line to mark.
	Mark(ctx context.Context, c *Copy, d inject.Defect, dir string) (marked inject.Defect, complete bool, err error)
	// Foreign explains why a test may not use the defect's files, with the cure. twin is true if it is known to use
	// another copy of one of them.
	Foreign(ctx context.Context, c *Copy, test model.Test) (twin bool, why string)
}

// A Scope says which code has to build.
type Scope int

// The scopes.
const (
	Programs         Scope = iota // What a test could start.
	ProgramsAndTests              // What a command could.
)

// A Checker can tell a defect that does not compile, which a guard that starts a program cannot.
type Checker interface {
	// Rejects returns the compiler's complaint about the defect's files, or "".
	Rejects(ctx context.Context, c *Copy, scope Scope) (string, error)
}

// An Importer is a language whose imports fail only once a program runs.
type Importer interface {
	// Unimported returns the words of the modules and names that a program could not import, by its output.
	Unimported(output string) []string
	// MayOffer reports whether a name may be imported from a file with this source.
	MayOffer(source, name string) bool
}

// A Prebuilder is a language whose tests may get code from files that an earlier build left behind.
type Prebuilder interface {
	// Stale explains how some test would miss the change to some files in that way, or returns "".
	Stale(c *Copy, changed []string) string
}

// A Builder is a language whose code a build may turn into files that tests use in its place.
type Builder interface {
	// Products returns what may have been made from one of some changed files. ignored has git's ignored files, sorted.
	Products(file string, ignored, changed []string) Products
}

// Products are files that an earlier build has left behind.
type Products struct {
	Files       []string
	UsedThrough []string // Any test that uses them could load one of these files.
}

// A Strayer knows of tests that its list lacks, since the runner does not see them.
type Strayer interface {
	// Strays returns those in some files.
	Strays(wanted func(file string) bool) []model.Uncollected
}

// An Auditor can generate defects and watch single checks.
type Auditor interface {
	// Audit prepares an audit of some listed tests.
	Audit(ctx context.Context, c *Copy, tests []model.Test) (Audit, error)
}

// An Audit is one language's part of an audit. Its outlines mark every claim.
type Audit interface {
	Outliner
	Runner
	// Tests returns the audited tests, each followed by those of its parts that can run by themselves.
	Tests() []model.Test
	// Watch is called once, before the first run, with the points that runs are to report on.
	Watch(points []*model.Point)
	// Mutants returns the generated defects of the code that the tests may run.
	Mutants() []*model.Mutant
}

// A WideAudit is one whose Mutants leave out the code that has tests of its own, which are not audited.
type WideAudit interface {
	// Reachable returns every defect that a run may report as reached.
	Reachable() []*model.Mutant
}

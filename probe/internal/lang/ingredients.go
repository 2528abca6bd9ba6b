package lang

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// An Itemizer knows all that its tests are built from, and its audits report each test's model.Trace.Inputs. Only then,
// or in a Loader, can a result be kept for a later audit.
type Itemizer interface {
	// Ingredients returns those of each of some groups of tests. It leaves out a group for which it cannot tell all.
	Ingredients(ctx context.Context, c *Copy, groups []string) (map[string]Ingredients, error)
}

// Ingredients are all that a group of tests is built from.
type Ingredients struct {
	Files []string // Of the repository, sorted.
	Rest  string   // It changes when a tool, a setting of one or a dependency does.
}

// LedgerVariable names a file to which a Loader's processes add what they ask the system for: one model.Input on each
// line, as JSON and with an absolute path. A warm process serves only requests with the same file.
const LedgerVariable = "GUARDPROBE_LEDGER"

// The lines of a ledger that are no inputs have these kinds.
const (
	LedgerOpened model.InputKind = "opened" // A process has begun to write to it.
	LedgerUnseen model.InputKind = "unseen" // Something has happened whose inputs cannot be seen. Name says what.
)

// A Loader has tests that load code as they run, so only runs show what they depend on. Its audits write a ledger.
type Loader interface {
	// Footing returns that of the tests in one file. It is false if runs could not show the rest.
	Footing(ctx context.Context, c *Copy, file string) (Footing, bool, error)
}

// A Footing is what a file of tests depends on, whatever its runs show.
type Footing struct {
	Ingredients
	Installed []string // Absolute paths of programs, and of folders of dependencies. Each counts as a whole.
	Scope     string   // Equal for the files whose runs start from one warm process.
}

// Findable sums up the names and modes of a project's files, and where its links lead. A runner looks for modules and
// settings in ways that no run shows, so any new file may change what is loaded, unless it is prose or is aside.
func (p Project) Findable(isAside func(file string) bool) string {
	hash := sha256.New()
	for _, file := range p.Tree.Paths() {
		mode, _ := p.Tree.Mode(file)
		if !mode.IsRegular() {
			fmt.Fprintf(hash, "%q %q\n", file, Content(p.Tree, file))
		} else if isAside == nil || !isAside(file) && p.SideOf(file) != model.Prose {
			fmt.Fprintf(hash, "%q %o\n", file, mode)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

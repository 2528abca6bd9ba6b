package kept

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// A Ledger is the audit of a lang.Loader, with an account of all that its runs ask for, on clean code and under
// defects. The system tells which files of the copy they open, and the processes themselves tell the rest.
//
// A warm process does not open again what it has loaded. So an account is of a whole scope, and no process outlives one.
type Ledger struct {
	lang.Audit
	Tree     lang.Tree
	Footings map[string]lang.Footing // By group.

	lookouts lang.Memo[string, *trial.Lookout] // By the root of a copy.
	mu       sync.Mutex
	open     []*trial.Lookout
	accounts map[string]*account // By scope.
}

// An account holds what the runs of one scope have asked for.
type account struct {
	told   map[model.Input]bool // As the processes spell it.
	inputs map[model.Input]bool
	opened bool   // Some process has written to the ledger.
	blind  bool   // Any file of the copy may have been opened.
	unseen string // What has happened that no account can cover.
}

// Run runs some tests, and adds to their account.
func (l *Ledger) Run(ctx context.Context, c *lang.Copy, req lang.Request) (events model.Events, err error) {
	footing, known := l.Footings[req.Tests[0].Group]
	if !known {
		return l.Audit.Run(ctx, c, req)
	}
	file := filepath.Join(c.Store, fmt.Sprintf("ledger-%.8x", sha256.Sum256([]byte(footing.Scope))))
	req.Env = append(slices.Clip(req.Env), lang.LedgerVariable+"="+file)
	opened, whole := l.lookout(c).During(func() { events, err = l.Audit.Run(ctx, c, req) })
	log, _ := c.ReadFile(file) // A process tells each thing once, so many runs add nothing.
	_ = os.Remove(file)

	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.account(footing.Scope)
	a.blind = a.blind || !whole
	if req.Company > model.Group {
		a.unseen = "a test passes only among those of other files"
	}
	for _, name := range opened {
		if _, exists := l.Tree.Mode(name); exists {
			a.inputs[model.Input{Kind: model.Content, Name: name}] = true
		}
	}
	for _, input := range lang.JSONLines[model.Input](log) {
		a.add(c, footing, input)
	}
	return events, err
}

func (l *Ledger) lookout(c *lang.Copy) *trial.Lookout {
	return l.lookouts.Value(c.Root, func() *trial.Lookout {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.open = append(l.open, trial.NewLookout(c.Root, l.Tree))
		return l.open[len(l.open)-1]
	})
}

// Close ends the watch on the copies.
func (l *Ledger) Close() {
	for _, lookout := range l.open {
		lookout.Close()
	}
}

func (l *Ledger) account(scope string) *account {
	if l.accounts == nil {
		l.accounts = map[string]*account{}
	}
	if l.accounts[scope] == nil {
		l.accounts[scope] = &account{told: map[model.Input]bool{}, inputs: map[model.Input]bool{}}
	}
	return l.accounts[scope]
}

func (a *account) add(c *lang.Copy, footing lang.Footing, input model.Input) {
	switch {
	case a.told[input]:
	case input.Kind == lang.LedgerOpened:
		a.opened = true
	case input.Kind == lang.LedgerUnseen:
		a.unseen = input.Name
	default:
		if name, counts := lasting(c, footing, input); counts {
			a.inputs[model.Input{Kind: input.Kind, Name: name}] = true
		}
	}
	a.told[input] = true
}

// lasting returns the name under which a later audit finds a file. It is false for one of the run's own, and for one
// that counts as part of what is installed.
func lasting(c *lang.Copy, footing lang.Footing, input model.Input) (name string, counts bool) {
	target, root := resolved(input.Name), lang.RealPath(c.Root)
	holds := func(dir string) bool { return under(dir, input.Name) || under(resolved(dir), target) }
	own := []string{c.Temp, c.Store, "/proc/self", "/dev/fd"}
	if slices.ContainsFunc(own, holds) || slices.ContainsFunc(footing.Installed, holds) {
		return "", false
	}
	if rel, inCopy := lang.Inside(root, target); inCopy {
		return rel, true
	}
	if under(root, input.Name) || under(c.Root, input.Name) { // A link leads out of the copy.
		return target, true
	}
	return input.Name, input.Kind == model.Content || !under(target, root)
}

func under(dir, file string) bool {
	return strings.HasPrefix(file+"/", strings.TrimSuffix(dir, "/")+"/")
}

// resolved follows the links in as much of a path as exists.
func resolved(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	if dir := filepath.Dir(file); dir != file {
		return filepath.Join(resolved(dir), filepath.Base(file))
	}
	return file
}

// Inputs returns what the runs of a group have asked for, or else why that is not known.
func (l *Ledger) Inputs(group string) (inputs []model.Input, unseen string) {
	a, ran := l.accounts[l.Footings[group].Scope]
	switch {
	case !ran:
		return nil, ""
	case a.unseen != "":
		return nil, a.unseen
	case !a.opened:
		return nil, "their runner could not be watched"
	case a.blind:
		inputs = Contents(lang.Where(l.Tree.Paths(), func(file string) bool {
			mode, _ := l.Tree.Mode(file)
			return mode.IsRegular()
		})...)
	}
	return slices.AppendSeq(inputs, maps.Keys(a.inputs)), ""
}

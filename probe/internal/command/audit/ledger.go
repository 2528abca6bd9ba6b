package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/audit/kept"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// footings opens a language's ledger, and returns what is known of each group before it runs.
func (r *reuse) footings(
	ctx context.Context, c *lang.Copy, loader lang.Loader, groups [][]model.Test,
) (map[string]lang.Ingredients, error) {
	ledger := &kept.Ledger{Tree: r.project.Tree, Footings: map[string]lang.Footing{}}
	all := map[string]lang.Ingredients{}
	for _, group := range groups {
		footing, known, err := loader.Footing(ctx, c, group[0].File)
		if err != nil {
			return nil, err
		}
		if !known {
			r.session.Report.Note("Some results are not kept for --reuse, since their runner cannot be watched.")
			continue
		}
		for _, name := range footing.Installed {
			sum := r.world.Installed(r.store, name)
			if sum == "" {
				return nil, errors.New("not all of " + name + " can be read")
			}
			footing.Rest += " " + sum
		}
		ledger.Footings[group[0].Group], all[group[0].Group] = footing, footing.Ingredients
	}
	r.ledgers[r.project.Owner(groups[0][0].File)] = ledger
	return all, nil
}

// follow has a study's runs go through the ledgers, until the function that it returns is called.
func (r *reuse) follow(study *Study) (stop func()) {
	for language, ledger := range r.ledgers {
		if p := study.parts[language]; p != nil {
			ledger.Audit = p.audit
			r.project.UseAudit(language, ledger)
		}
	}
	return func() {
		for _, ledger := range r.ledgers {
			ledger.Close()
		}
	}
}

// settle adds what a group's runs have asked for to its record, and reports whether all of that is known.
func (r *reuse) settle(g *keptGroup) bool {
	inputs, unseen := g.ledger.Inputs(g.tests[0].Group)
	inputs = slices.Concat(g.Inputs, inputs, kept.Contents(g.files...))
	g.Inputs = kept.Sorted(append(inputs, r.world.Environment(inputs)...))
	g.Digest, g.Hints = r.world.Digest(g.Inputs), kept.Hints()
	if unseen == "" && g.Digest == "" {
		unseen = "their tests read " + r.world.Unknown(g.Inputs)
	}
	if unseen != "" {
		r.session.Report.Note("Some results are not kept for --reuse, since %s.", unseen)
	}
	return unseen == ""
}

// withHelpers returns some files and all of the test side that was read for their sake, whether it ran or not.
func (p *part) withHelpers(files []string, sideOf func(string) model.Side) []string {
	return lang.Reachable(files, func(name string) []string {
		file := p.index.File(name)
		return lang.Where(slices.Concat(file.Sees, file.Needs), func(other string) bool {
			return sideOf(other) == model.TestSide
		})
	})
}

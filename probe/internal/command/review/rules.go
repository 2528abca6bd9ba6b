package review

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
)

// rules are a tree's guard file.
type rules struct {
	*guardfile.File
	name string
	tree inject.Tree
}

// settleRules makes the base's guard file the one that counts, with the subject's new guards and whatever else
// of the subject's has been approved. A guard file outside the repository counts as it is.
func (r *review) settleRules() error {
	if filepath.IsAbs(r.GuardFileName()) {
		return nil
	}
	before, err := r.rulesOf(r.base)
	if err != nil {
		return fmt.Errorf("the base's guard file: %w", err)
	}
	after, err := r.rulesOf(r.subject)
	if err != nil {
		return err
	}
	settled := r.settleSettings(before, after)
	settled.Guards, settled.Waive = r.settleGuards(before, after), r.settleWaivers(before, after)
	r.Settings = &settled
	return nil
}

func (r *review) rulesOf(tree inject.Tree) (rules, error) {
	found := rules{File: &guardfile.File{}, name: r.GuardFileName(), tree: tree}
	exists := func(name string) bool {
		_, ok := tree.Mode(name)
		return ok
	}
	if found.name == guardfile.Name || found.name == "guardprobe.yml" {
		name, err := guardfile.Find(exists)
		if err != nil {
			return found, err
		}
		found.name = cmp.Or(name, found.name)
	}
	if !exists(found.name) {
		return found, nil
	}
	data, err := tree.ReadFile(found.name)
	if err == nil {
		found.File, err = guardfile.Parse(found.name, data)
	}
	return found, err
}

func (rs rules) place(line int) model.Place { return model.Place{File: rs.name, Line: line} }

func (r *review) settleSettings(before, after rules) guardfile.File {
	was, is := before.settings(), after.settings()
	if was != is && r.Report.RulesChanged(after.place(1), "", "edits the guard file's settings", was+is) {
		return *after.File
	}
	return *before.File
}

// settings describes all of the guard file but its guards and waivers.
func (rs rules) settings() string {
	settings := []any{rs.Build, rs.Tests, rs.Copy, rs.Go, rs.Python, rs.JS, rs.Runners}
	if len(rs.FailOn) > 0 { // A finding's id comes from this text, and approvals of files without the key must hold.
		settings = append(settings, rs.FailOn)
	}
	return fmt.Sprintf("%q", settings) + rs.Gate
}

func (r *review) settleGuards(before, after rules) (guards []guardfile.Guard) {
	r.patches = map[string][]byte{}
	for _, old := range before.Guards {
		i := slices.IndexFunc(after.Guards, func(g guardfile.Guard) bool { return g.Name == old.Name })
		id, was := cmp.Or(old.Test, old.Name), before.describe(old)
		if i < 0 && r.Report.RulesChanged(before.place(1), id, "drops the guard "+old.Name, was) {
			continue
		}
		if i >= 0 {
			now := after.Guards[i]
			if after.extends(now, before, old) ||
				r.Report.RulesChanged(after.place(now.Line), id, "edits the guard "+old.Name, was+after.describe(now)) {
				guards = append(guards, now)
				continue
			}
		}
		guards = append(guards, old)
		maps.Copy(r.patches, before.patchesOf(old))
	}
	for _, g := range after.Guards {
		if !slices.ContainsFunc(before.Guards, func(old guardfile.Guard) bool { return old.Name == g.Name }) {
			guards = append(guards, g)
		}
	}
	return guards
}

// patchesOf returns the content of some guards' patches, by path.
func (rs rules) patchesOf(guards ...guardfile.Guard) map[string][]byte {
	patches := map[string][]byte{}
	for _, guard := range guards {
		for _, d := range guard.Defects {
			if data, err := rs.tree.ReadFile(d.File); err == nil && (d.Kind == "patch" || d.Kind == "reverse") {
				patches[d.File] = data
			}
		}
	}
	return patches
}

// extends reports whether a guard is its old self, with more defects at most.
func (rs rules) extends(g guardfile.Guard, before rules, old guardfile.Guard) bool {
	g.Defects = g.Defects[:min(len(g.Defects), len(old.Defects))]
	return rs.describe(g) == before.describe(old)
}

// describe returns all that decides what a guard does, its patches' content included.
func (rs rules) describe(g guardfile.Guard) string {
	text := fmt.Sprintf("%q %q %v %q", g.Test, g.Run, g.Expect, g.Env)
	if g.Repeat > 0 {
		text += fmt.Sprint(" ", g.Repeat)
	}
	for _, d := range g.Defects {
		var patch []byte
		if d.Kind == "patch" || d.Kind == "reverse" {
			patch, _ = rs.tree.ReadFile(d.File)
		}
		text += fmt.Sprintf("%q", []string{d.Kind, d.File, d.Find, d.Replace, d.Text, d.Func, d.Rev, string(patch)})
	}
	return text
}

// settleWaivers keeps the base's waivers that the subject keeps, and the new ones that are approved.
func (r *review) settleWaivers(before, after rules) (waivers []guardfile.Waiver) {
	for _, w := range after.Waive {
		isSame := func(old guardfile.Waiver) bool { return old.Test == w.Test && old.Reason != "" }
		what := fmt.Sprintf("adds a waiver for %s (%s)", w.Test, w.Reason)
		if slices.ContainsFunc(before.Waive, isSame) || r.Report.RulesChanged(after.place(w.Line), w.Test, what, w.Reason) {
			waivers = append(waivers, w)
		}
	}
	return waivers
}

// settleComments returns the waiver comments that the base does not have above the same line of code, and that nobody
// has approved.
func (r *review) settleComments() (refused []model.Place) {
	for _, file := range r.change.TestSide {
		if r.change.Now.Owner(file) == nil || lang.InFolder(file, "testdata") {
			continue
		}
		known := outline.Waivers(r.base, file)
		for _, w := range outline.Waivers(r.subject, file) {
			i := slices.IndexFunc(known, func(old outline.Waiver) bool { return old.Reason == w.Reason && old.Code == w.Code })
			if i >= 0 {
				known = slices.Delete(known, i, i+1)
			} else if !r.Report.RulesChanged(w.Place, "", fmt.Sprintf("adds a waiver (%s)", w.Reason), w.Reason+w.Code) {
				refused = append(refused, w.Place)
			}
		}
	}
	return refused
}

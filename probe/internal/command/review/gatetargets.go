package review

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/gate"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/report"
)

// Each test that a command is tried with costs a run of the whole suite.
const (
	mostSamples  = 4
	spareSamples = 6 // For those that turn out to catch no defect.
)

// A target is a test command of the base that the change could steer.
type target struct {
	gate.Command
	judge.Gate
	steering []string // The changed files that could.
	scripted bool     // The command's own steps are among them, so it may now choose other tests.
	tests    []sample // The tests that it may run.

	isDisabled bool
}

// A sample is a test that both trees have.
type sample struct{ old, now model.Test }

// targets returns the commands to check. It lists no tests of a language that the change cannot steer.
func (r *review) targets(ctx context.Context) (targets []*target, err error) {
	scripts := map[gate.Command][]string{}
	steering := func(command gate.Command, file string) []string {
		if _, known := scripts[command]; !known && command.Line != "" {
			scripts[command] = r.files.Scripts(command)
		}
		own := outline.Files(lang.Where(r.skippers, func(test model.Test) bool {
			return test.File == file && (command.Line != "" || !r.now.Run(test.ID()).Unbuilt())
		}))
		return slices.Concat(scripts[command], r.files.Settings(file), r.hooksOf(file), own)
	}
	steered := map[string][]gate.Command{} // By test-side file.
	var languages []lang.Language
	for _, file := range r.base.Paths() {
		language := r.change.Before.Owner(file)
		if _, audits := language.(lang.Auditor); !audits || r.change.Before.SideOf(file) != model.TestSide {
			continue
		}
		steered[file] = slices.DeleteFunc(gate.Commands(r.base, r.Settings, file), func(command gate.Command) bool {
			return len(steering(command, file)) == 0
		})
		if len(steered[file]) > 0 && !slices.Contains(languages, language) {
			languages = append(languages, language)
		}
	}
	samples, err := r.commonTests(ctx, languages, func(file string) bool { return len(steered[file]) > 0 })
	for _, s := range samples {
		for _, command := range steered[s.old.File] {
			i := slices.IndexFunc(targets, func(t *target) bool { return t.Command == command })
			if i < 0 {
				i = len(targets)
				targets = append(targets, &target{Command: command, scripted: len(scripts[command]) > 0})
			}
			t := targets[i]
			if len(t.tests) == 0 || t.tests[len(t.tests)-1].old.File != s.old.File {
				t.steering = slices.Compact(slices.Sorted(slices.Values(append(t.steering, steering(command, s.old.File)...))))
			}
			t.tests = append(t.tests, s)
		}
	}
	for _, t := range targets {
		t.Gate = r.describeGate(t)
	}
	return targets, err
}

func (r *review) describeGate(t *target) judge.Gate {
	g := judge.Gate{Name: "the test runner", File: t.steering[0]}
	if t.Line != "" {
		g.Name = "`" + t.String() + "`"
	}
	for _, file := range t.steering {
		g.Edit += fmt.Sprintf("%q %q", file, lang.Content(r.subject, file))
	}
	return g
}

// hooksOf returns the changed files of the test side that hold no test, and whose hooks may act on a test file.
func (r *review) hooksOf(testFile string) []string {
	return lang.Where(r.hooks, func(file string) bool {
		return r.change.Before.Owner(file) == r.change.Before.Owner(testFile)
	})
}

// commonTests returns the base's tests in some files that the subject still runs, wherever it has them.
func (r *review) commonTests(
	ctx context.Context, languages []lang.Language, among func(file string) bool,
) (samples []sample, err error) {
	for _, language := range languages {
		old, err := r.change.Before.Tests(ctx, language)
		if err != nil {
			return nil, err
		}
		old = slices.DeleteFunc(session.Included(old), func(t model.Test) bool { return t.Holder != "" || !among(t.File) })
		if len(old) == 0 || r.change.Now.Owner(old[0].File) == nil {
			continue
		}
		now, err := r.change.Now.Tests(ctx, r.change.Now.Owner(old[0].File))
		if err != nil {
			return nil, err
		}
		present := map[string]model.Test{}
		for _, test := range session.Included(now) {
			present[test.ID()], present[test.Name] = test, test
		}
		for _, test := range old {
			same, found := present[test.ID()]
			if !found {
				same, found = present[test.Name]
			}
			if found && r.now.Run(same.ID()).Why != report.Skipped && r.now.Run(same.ID()).Why != report.NotFound {
				samples = append(samples, sample{test, same})
			}
		}
	}
	return samples, nil
}

// wanted returns how many tests a gate is to be tried with.
func (g gateCheck) wanted() int {
	if g.scripted {
		return mostSamples
	}
	languages := map[lang.Language]bool{}
	for _, s := range g.tests {
		languages[g.change.Now.Owner(s.now.File)] = true
	}
	return max(len(languages), min(len(g.skippers), mostSamples))
}

// samples orders a gate's tests: those that are red in either tree or may be passed over, an edited one, and then one
// of each sort in turn. The sorts are by what the edit names, by language, by folder and by file. A snapshot makes one
// too, since a flag can rewrite it.
func (g gateCheck) samples(atBase session.Results) []sample {
	words := g.files.Words(g.steering)
	rank, seen := map[string]int{}, map[string]bool{}
	for _, s := range g.tests {
		test := s.old
		stored, keeps := g.change.Before.Owner(test.File).(lang.Snapshotter)
		sorts := []string{
			fmt.Sprint(words[lastWord(test.Name)], words[path.Base(test.File)], words[path.Base(path.Dir(test.File))]),
			fmt.Sprint(path.Ext(test.File), keeps && stored.Snapshots(g.base, test) != ""),
			path.Dir(test.File),
			test.File,
		}
		rank[test.ID()] = len(sorts)
		for i, sort := range slices.Backward(sorts) {
			if !seen[sort] {
				rank[test.ID()], seen[sort] = i, true
			}
		}
		isSame := func(other model.Test) bool { return other.ID() == s.now.ID() }
		isRed := atBase.Run(test.ID()).Result.Red() || g.now.Run(s.now.ID()).Result.Red()
		if isRed || slices.ContainsFunc(g.skippers, isSame) {
			rank[test.ID()] = -2
		} else if g.edited[s.now.ID()] && !seen["edited"] { // It may have gained a mark that the command passes over.
			rank[test.ID()], seen["edited"] = -1, true
		}
	}
	samples := slices.SortedStableFunc(slices.Values(g.tests), func(a, b sample) int {
		return cmp.Compare(rank[a.old.ID()], rank[b.old.ID()])
	})
	return samples[:min(len(samples), g.wanted()+spareSamples)]
}

var finalWord = regexp.MustCompile(`(\w+)\W*$`)

func lastWord(name string) string {
	if match := finalWord.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return name
}

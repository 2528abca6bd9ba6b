package outline

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule/slip"
)

// slips returns the mistakes that the rules suspect in a test's body and in its helpers.
func (r *Reader) slips(checks []*model.Check, c closure, parts map[*model.Node]bool) []model.Slip {
	body := c.bodies[0]
	test := slip.Test{
		Body:        body,
		Checks:      slices.Clone(checks),
		Pieces:      c.all(),
		GivesResult: r.givesResult,
		IsResult:    r.isResult,
		HelpersOf:   helpersOf,
		IsQuestion:  question.MatchString,
		Watch:       r.point,
	}
	for i := 0; i < len(test.Checks); i++ {
		isNew := func(inner *model.Check) bool { return !slices.Contains(test.Checks, inner) }
		test.Checks = append(test.Checks, lang.Where(test.Checks[i].Inner, isNew)...)
	}
	body.Walk(func(n *model.Node) bool {
		if n != body && n.Parent.Has(model.Block) {
			test.Statements = append(test.Statements, n)
		}
		return n == body || !parts[n]
	})
	return slip.Find(test)
}

// isResult reports a value that may come from a call of the guarded code, or from its panic. A table's cell is none.
func (r *Reader) isResult(value *model.Node) (is bool) {
	r.sources(value, func(n *model.Node) bool {
		is = is || r.givesOutcome(n)
		return !is && n.Kind != model.List
	})
	return is
}

// SlipsInCode returns the indexes of a test's slips that the code which it ran bears out, or need not.
// The index must have that code loaded. opened are the guarded files that it read.
func (x *Index) SlipsInCode(p *model.Profile, trace model.Trace, ran, opened []string) (indexes []int) {
	spelled := sync.OnceValue(func() (all []byte) {
		for _, file := range ran {
			for _, text := range collect([]*model.Node{x.File(file).Root}, isText) {
				all = append(append(all, text.Text...), '\n')
			}
		}
		for _, file := range opened {
			all = append(all, lang.Content(x.tree, file)...)
		}
		return all
	})
	for i, suspect := range p.Slips {
		if suspect.Follows != nil && mayRunCodeBetween(trace, suspect.Follows, suspect.Gate) {
			continue
		}
		if suspect.Near != "" && !x.hasOnlyItsLike(suspect.Near, ran, p.Direct) {
			continue
		}
		if suspect.InCode == nil || suspect.InCode(spelled()) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// hasOnlyItsLike reports a name that no guarded code has, while one of some files calls a method that starts alike,
// and that is none of some known ones.
func (x *Index) hasOnlyItsLike(name string, files []string, known map[string]bool) bool {
	const shortest = 3
	plain := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, "_", "")) }
	callsItsLike := func(n *model.Node) bool {
		shorter, longer := plain(n.Text), plain(name)
		if len(shorter) > len(longer) {
			shorter, longer = longer, shorter
		}
		isOther := n.Kind == model.Member && n.Role == model.Callee && !known[n.Text]
		return isOther && len(shorter) >= shortest && strings.HasPrefix(longer, shorter)
	}
	word := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
	hasIt := func(file string) bool { return !x.onTestSide(file) && word.MatchString(lang.Content(x.tree, file)) }
	isAlike := func(file string) bool { return x.File(file).Root.Holds(callsItsLike) }
	isCode := func(file string) bool { return path.Ext(file) == path.Ext(files[0]) }
	return !slices.ContainsFunc(files, hasIt) && slices.ContainsFunc(files, isAlike) &&
		!slices.ContainsFunc(lang.Where(x.tree.Paths(), isCode), hasIt)
}

func mayRunCodeBetween(trace model.Trace, from, to *model.Point) bool {
	return slices.ContainsFunc(trace.Reached, func(reach model.Reach) bool {
		return !reach.Loading && reach.Last > trace.Checked[from.ID].First && reach.First < trace.Checked[to.ID].First
	})
}

package outline

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Uncollected returns what is written as a test in some loaded files, and is the body of none that the runner lists.
func (r *Reader) Uncollected(files []string, listed []model.Test) []model.Uncollected {
	return r.uncollected(files, listed, r.tree.Paths())
}

// Suspects is Uncollected for the test side among some files, as if the tree had no others. [NeverRuns] settles each.
func (r *Reader) Suspects(files []string, listed []model.Test) []model.Uncollected {
	return r.uncollected(lang.Where(files, r.onTestSide), listed, files)
}

// NeverRuns reports whether a suspect stands, given the whole tree.
func NeverRuns(tree lang.Tree, sideOf func(string) model.Side, suspect model.Uncollected) bool {
	return suspect.ShadowedAt > 0 || !NewIndex(tree, nil, sideOf).isMentionedAgain(lastName(suspect.Name), tree.Paths())
}

func lastName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// uncollected looks for what refers to a function only in the files of a scope.
func (r *Reader) uncollected(files []string, listed []model.Test, scope []string) (found []model.Uncollected) {
	bodies := map[*model.Node]bool{}
	for _, test := range listed {
		if test.Excluded == "" {
			for _, body := range r.declarations(test.Bodies) {
				bodies[body] = true
			}
		}
	}
	isListed := func(n *model.Node) bool { return bodies[n] }
	for _, file := range files {
		r.File(file).Root.Walk(func(n *model.Node) bool {
			if !n.Is(model.Declares) && !n.Is(model.IsTest) || n.Kind != model.Function && n.Kind != model.Class {
				return true
			}
			lost := model.Uncollected{Place: n.Place(), Name: n.Text, Source: n.Source()}
			if namesake := shadow(n); namesake != nil {
				lost.ShadowedAt = namesake.Line
			} else if n.Holds(isListed) || isGroupOf(listed, n) || !r.isMisnamed(n, scope) {
				return true
			}
			if r.isOfUnusedSuite(n) {
				lost.Cause = model.InUnusedSuite
			}
			found = append(found, lost)
			return false
		})
	}
	return found
}

// isGroupOf reports whether the runner names some test after a declaration around it, as a plug-in may.
func isGroupOf(listed []model.Test, n *model.Node) bool {
	return slices.ContainsFunc(listed, func(test model.Test) bool {
		return test.Excluded == "" && test.File == n.File.Path && strings.HasPrefix(test.Name, n.Text+"::")
	})
}

// shadow returns the later declaration that takes the place of a test, or of a class of tests, before it is used.
func shadow(n *model.Node) *model.Node {
	if !holdsTest(n) || n.Kind == model.Function && !n.Is(model.IsTest) {
		return nil
	}
	for _, later := range n.Parent.Kids[slices.Index(n.Parent.Kids, n)+1:] {
		if later.Holds(func(use *model.Node) bool { return use.Kind == model.Name && use.Text == n.Text }) {
			return nil
		}
		if later.Kind == n.Kind && later.Text == n.Text {
			return later
		}
	}
	return nil
}

var saysTest = regexp.MustCompile(`(?i)^_*[a-z]?test|tests?$`)

// isMisnamed reports a function that checks the guarded code, or a class of such, that nothing at all refers to.
func (r *Reader) isMisnamed(n *model.Node, scope []string) bool {
	name := lastName(n.Text)
	asserts := func(inner *model.Node) bool {
		return inner.Claim != nil && (inner.Claim.Form == model.Asserts || inner.Claim.Form == model.Fails)
	}
	switch {
	case r.isOfUnusedSuite(n):
	case n.Is(model.Hook), n.Is(model.IsTest), n.Is(model.Optional), n.Is(model.Exported), !n.Holds(asserts):
		return false
	case n.Kind == model.Class:
		isCall := func(head *model.Node) bool { return head.Kind == model.Call }
		if !holdsTest(n) || slices.ContainsFunc(n.All(model.Value), isCall) {
			return false
		}
	case !r.standsLikeTest(n, name):
		return false
	}
	return !r.isMentionedAgain(name, scope)
}

// isOfUnusedSuite reports a test that is declared outside its class, if only the heads of its methods name that class.
func (r *Reader) isOfUnusedSuite(n *model.Node) bool {
	owner, _, isMethod := strings.Cut(n.Text, ".")
	class := r.topLevel(n.File, owner)
	if !isMethod || !n.Is(model.IsTest) || class == nil || class.Members == nil {
		return false
	}
	isUse := func(read *model.Node) bool {
		method := read.Around(model.Function)
		return method == nil || !strings.HasPrefix(method.Text, owner+".")
	}
	namesIt := func(file string) bool {
		isOther := file != n.File.Path && path.Ext(file) == path.Ext(n.File.Path)
		return isOther && strings.Contains(lang.Content(r.tree, file), owner)
	}
	return !slices.ContainsFunc(class.Reads, isUse) && !slices.ContainsFunc(r.tree.Paths(), namesIt)
}

// standsLikeTest reports a function that nothing decorates, that gives no result, and that has a test's name or place.
func (r *Reader) standsLikeTest(n *model.Node, name string) bool {
	gives := func(inner *model.Node) bool {
		return inner.Kind == model.Return && len(inner.Kids) > 0 && inner.Around(model.Function) == n
	}
	isDecorator := func(kid *model.Node) bool { return kid.End > kid.Start && kid.End <= n.Start }
	if n.Holds(gives) || slices.ContainsFunc(n.Kids, isDecorator) && !saysTest.MatchString(name) {
		return false
	}
	if saysTest.MatchString(name) {
		return true
	}
	besideTests := slices.ContainsFunc(n.Parent.Kids, func(other *model.Node) bool {
		return other.Kind == model.Function && other.Is(model.IsTest)
	})
	return besideTests && name == n.Text && len(n.All(model.Target)) <= 1 && n.Holds(r.callsGuarded)
}

// isMentionedAgain reports whether some files have a word more than once. It looks at their text, since one
// that a setting leaves out may refer to it too.
func (x *Index) isMentionedAgain(name string, files []string) bool {
	word, count := regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`\b`), 0
	for _, file := range files {
		if x.sideOf(file) == model.Prose {
			continue
		}
		data, _ := x.tree.ReadFile(file)
		if bytes.Contains(data, []byte(name)) {
			count += len(word.FindAll(data, 2))
		}
		if count > 1 {
			return true
		}
	}
	return false
}

// shutOutBy returns the place of a test or a group that asks to run alone in a test's file, unless the test is part of
// one such, or skips itself anyway.
func (r *Reader) shutOutBy(body *model.Node) (at model.Place) {
	for outer := range body.Upward() {
		if isFocused(outer) || outer.Is(model.IsTest) && outer.Is(model.Skips) {
			return at
		}
	}
	focused, _ := r.focused.Get(body.File.Path, func() ([]*model.Node, error) {
		return collect([]*model.Node{body.File.Root}, isFocused), nil
	})
	if len(focused) == 0 {
		return at
	}
	return focused[0].Place()
}

func isFocused(n *model.Node) bool { return n.Is(model.IsTest) && n.Is(model.Focused) }

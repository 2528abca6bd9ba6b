package outline

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// dropped returns the calls that a test makes after the last of some checks, and whose results it does not keep.
func (r *Reader) dropped(p *model.Profile, checks []*model.Check, body *model.Node) (subjects []model.Subject) {
	if slices.ContainsFunc(checks, looksAhead) {
		return nil
	}
	end := endOfChecks(checks, body)
	for _, result := range p.Results {
		n, statement := result.Node, result.Node.Statement()
		isBlank := statement.Has(model.Assign) && n.Parent == statement &&
			!slices.ContainsFunc(statement.All(model.Target), func(target *model.Node) bool { return target.Text != "_" })
		if n != statement && !isBlank || n.Start < end || !n.Within(body) {
			continue
		}
		holder := statement.Parent.Parent // The test's own function, and no branch or callback within it.
		if call := collect([]*model.Node{n}, r.givesResult); len(call) > 0 && (holder == body || holder.Parent == body) {
			subjects = append(subjects, r.subject(n, call[0]))
		}
	}
	return subjects
}

// endOfChecks returns where the last check in a test's body ends, or zero.
func endOfChecks(checks []*model.Check, body *model.Node) (end int) {
	for _, check := range checks {
		if check.Node.Within(body) {
			end = max(end, check.Node.End)
		}
	}
	return end
}

// readsVariableOf reports whether a part of a test reads a variable that the test around it has given a value.
func readsVariableOf(part, test *model.Node) bool {
	isGivenAround := func(write *model.Node) bool {
		value, _ := write.Given()
		return value != nil && write.Within(test) && !write.Within(part)
	}
	return part.Holds(func(n *model.Node) bool {
		return n.Kind == model.Name && n.Symbol != nil && slices.ContainsFunc(n.Symbol.Writes, isGivenAround)
	})
}

// looksAhead reports a check that is about what comes after it.
func looksAhead(check *model.Check) bool {
	claim := check.Node.Claim
	return claim != nil && claim.Relation == model.Receives || slices.ContainsFunc(check.Inner, looksAhead)
}

var (
	titleBreak = regexp.MustCompile(`.*(::| > )`)
	nonLetters = regexp.MustCompile(`[^a-z0-9]+`)
)

// namedInTitle returns those of some calls whose function a test's own title names, as "adds item" does addItem.
func namedInTitle(title string, subjects []model.Subject) []model.Subject {
	words := func(text string) string {
		return nonLetters.ReplaceAllString(" "+strings.ToLower(wordBreak.ReplaceAllString(text, "$1$3 $2$4"))+" ", " ")
	}
	title = words(titleBreak.ReplaceAllString(title, ""))
	return slices.DeleteFunc(slices.Clone(subjects), func(s model.Subject) bool {
		verb, rest, _ := strings.Cut(strings.TrimSpace(words(s.Callee))+" ", " ")
		isSpelled := func(ending string) bool { return strings.Contains(title, " "+verb+ending+" "+rest) }
		return verb == "" || !slices.ContainsFunc([]string{"", "s", "es"}, isSpelled)
	})
}

// givesInput reports whether a test may hand the guarded code something that a result could be worked out from.
// Otherwise the result is fixed, and to pin it would be to copy the code.
func (r *Reader) givesInput(p *model.Profile, pieces []*model.Node) (gives bool) {
	r.handed(p, pieces, func(n *model.Node) {
		gives = gives || n.Kind == model.Literal && !isNothing(n) || n.Kind == model.Pair
	})
	return gives
}

// given returns the texts and keys that a test may hand to the guarded code, in lower case.
func (r *Reader) given(p *model.Profile, pieces []*model.Node) (texts []string) {
	r.handed(p, pieces, func(n *model.Node) {
		if (isText(n) || n.Kind == model.Pair) && n.Text != "" {
			texts = append(texts, strings.ToLower(n.Text))
		}
	})
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

// handed visits all that a test may hand to the guarded code, and what that is made from.
func (r *Reader) handed(p *model.Profile, pieces []*model.Node, visit func(*model.Node)) {
	inCheck := func(n *model.Node) bool {
		return slices.ContainsFunc(p.Checks, func(check *model.Check) bool {
			return n.Within(check.Node) || check.Must.Holds(func(part *model.Node) bool { return part == n })
		})
	}
	hands := func(n *model.Node) bool {
		if n.Kind == model.Assign {
			return n.Kid(model.Target).Has(model.Member)
		}
		acts := n.Kind == model.Call && n.Claim == nil && !n.Is(model.IsTest) && !n.Is(model.Prints) && !n.Is(model.Hook)
		return acts && (r.givesResult(n) && !r.looksInto(n) || !inCheck(n))
	}
	for _, n := range collect(pieces, hands) {
		r.sources(n, func(source *model.Node) bool {
			visit(source)
			return source.Claim == nil
		})
	}
}

// looksInto reports a call such as result.includes("secret"), whose method need not be the guarded code's.
func (r *Reader) looksInto(call *model.Node) bool { return !r.startsGuarded(call) }

// Unsourced returns the indexes of a test's checks whose banned texts the code cannot get from anywhere: the test
// does not give them to it, and none of the files that it ran or read has them.
func (x *Index) Unsourced(p *model.Profile, files []string) (checks []int) {
	const shortestPart = 3
	hasSource := func(ban string) bool {
		ban = strings.ToLower(ban)
		return slices.ContainsFunc(p.Given, func(text string) bool {
			return strings.Contains(text, ban) || len(text) >= shortestPart && strings.Contains(ban, text)
		}) || slices.ContainsFunc(files, func(file string) bool {
			data, _ := x.tree.ReadFile(file)
			return file != p.File && bytes.Contains(bytes.ToLower(data), []byte(ban))
		})
	}
	for i, check := range p.Checks {
		if check.Demand == model.Absence && !slices.ContainsFunc(check.Bans, hasSource) {
			checks = append(checks, i)
		}
	}
	return checks
}

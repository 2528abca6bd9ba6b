package outline

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// dropped returns the calls that a test makes after its last check, and whose results it does not keep.
func (r *Reader) dropped(p *model.Profile, body *model.Node) (subjects []model.Subject) {
	if slices.ContainsFunc(p.Checks, looksAhead) {
		return nil
	}
	end := 0
	for _, check := range p.Checks {
		if check.Node.Within(body) {
			end = max(end, check.Node.End)
		}
	}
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

// looksAhead reports a check that is about what comes after it.
func looksAhead(check *model.Check) bool {
	claim := check.Node.Claim
	return claim != nil && claim.Relation == model.Receives || slices.ContainsFunc(check.Inner, looksAhead)
}

var (
	titleBreak = regexp.MustCompile(`.*(::| > )`)
	nonLetters = regexp.MustCompile(`[^a-z0-9]+`)
)

// namedInTitle returns those of some calls whose function a test's own title names.
func namedInTitle(title string, subjects []model.Subject) []model.Subject {
	words := func(text string) string {
		return nonLetters.ReplaceAllString(" "+strings.ToLower(wordBreak.ReplaceAllString(text, "$1$3 $2$4"))+" ", " ")
	}
	title = words(titleBreak.ReplaceAllString(title, ""))
	return slices.DeleteFunc(slices.Clone(subjects), func(s model.Subject) bool {
		return s.Callee == "" || !strings.Contains(title, words(s.Callee))
	})
}

// given returns the texts and keys that a test may hand to the guarded code, in lower case.
func (r *Reader) given(p *model.Profile, pieces []*model.Node) (texts []string) {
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
			if (isText(source) || source.Kind == model.Pair) && source.Text != "" {
				texts = append(texts, strings.ToLower(source.Text))
			}
			return source.Claim == nil
		})
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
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

// Refusals returns, for a test that expects some error, the defects that switch off each clause by which the code
// raised one. It returns none if an error was also raised where no clause can be switched off.
func (x *Index) Refusals(p *model.Profile, reached []model.Reach) (refusals []*model.Mutant) {
	if !slices.ContainsFunc(p.Checks, func(check *model.Check) bool { return check.Demand == model.SomeError }) {
		return nil
	}
	for _, reach := range reached {
		if reach.Loading || reach.Operator().Name != model.ErrorSwallowed {
			continue
		}
		statement := x.statementOf(reach.Mutant)
		if statement == nil || !raisesAfresh(statement) {
			continue
		}
		off := switchOff(statement, reached)
		if off == nil || isRewording(statement) {
			return nil
		}
		if !slices.Contains(refusals, off) {
			refusals = append(refusals, off)
		}
	}
	return refusals
}

// statementOf returns the innermost statement that a mutant changes, or nil.
func (x *Index) statementOf(m *model.Mutant) *model.Node {
	return x.innermost(m, func(n *model.Node) bool { return n.Parent.Has(model.Block) })
}

// innermost returns the innermost wanted node around a mutant, or nil.
func (x *Index) innermost(m *model.Mutant, wanted func(*model.Node) bool) (found *model.Node) {
	at := m.Defect(model.Payload{}).Edits[0].Start
	x.File(m.File).Root.Walk(func(n *model.Node) bool {
		holds := n.Start <= at && at < n.End
		if holds && wanted(n) && (found == nil || n.Within(found)) {
			found = n
		}
		return holds
	})
	return found
}

// raisesAfresh tells a statement that makes an error from one that passes another on, wrapped or as it is.
func raisesAfresh(statement *model.Node) bool {
	if statement.Kind != model.Raise && statement.Kind != model.Return || statement.Around(model.Catch) != nil {
		return false
	}
	if clause := statement.Around(model.If); clause != nil && clause.Kid(model.Condition).Holds(isError) {
		return false
	}
	last := statement.Kids[max(len(statement.Kids), 1)-1:]
	return statement.Kind == model.Raise || slices.ContainsFunc(last, func(n *model.Node) bool {
		return n.Kind != model.Call && (n.Kind != model.Name || n.Home != "") || n.Is(model.Useless) || n.Is(model.Makes)
	})
}

// isRewording reports a raise in a clause after which the code raises anyway. The clause only chooses the words.
func isRewording(raise *model.Node) bool {
	clause := raise.Parent.Parent
	following := clause.Parent.Kids[slices.Index(clause.Parent.Kids, clause)+1:]
	if len(following) == 0 || len(following[0].Kids) == 0 {
		return false
	}
	last := following[0].Kids[len(following[0].Kids)-1]
	return following[0].Kind == model.Raise || raisesAfresh(following[0]) && last.Is(model.Useless)
}

// switchOff returns the reached mutant that keeps the code out of the branch around a statement, or nil.
func switchOff(statement *model.Node, reached []model.Reach) *model.Mutant {
	clause := statement.Parent.Parent
	if !clause.Has(model.If) || statement.Parent.Role != model.Body || clause.Kid(model.Condition) == nil {
		return nil
	}
	condition := clause.Kid(model.Condition)
	for _, reach := range reached {
		if reach.File != statement.File.Path || reach.Line < clause.Line || reach.Line > condition.EndLine ||
			reach.Operator().Name != model.ConditionFixed {
			continue
		}
		defect := reach.Defect(model.Payload{})
		edit := defect.Edits[0]
		whole := clause.Start <= edit.Start && edit.Start <= condition.Start && condition.End <= edit.End
		if whole && strings.HasPrefix(strings.ToLower(strings.TrimLeft(edit.Text, "( ")), "false") {
			return reach.Mutant
		}
	}
	return nil
}

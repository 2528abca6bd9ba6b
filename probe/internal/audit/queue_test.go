package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

// questOver returns a quest that reaches one defect on each line of code, all alike but for their lines.
func questOver(code []string, assertions ...string) (*quest, *sourceText) {
	q := &quest{Profile: &runner.Profile{}, reach: &runner.Reach{}, tried: map[candidate]progress{}}
	for i, text := range assertions {
		q.Assertions = append(q.Assertions, runner.Assertion{Place: runner.Place{File: "test", Line: i + 2}, Text: text})
		q.witness, q.claimed, q.reach.Checks = append(q.witness, -1), append(q.claimed, false), append(q.reach.Checks, 100)
	}
	for i := range code {
		hit := runner.Hit{Mutant: &runner.Mutant{Place: runner.Place{File: "code", Line: i + 1}, Scope: fmt.Sprint("Order.step", i+1)}, First: 1, Last: 1}
		q.reach.Hits = append(q.reach.Hits, hit)
		q.push(hit, "")
	}
	return q, newSourceText(memtree.Tree{"code": strings.Join(code, "\n"), "test": "got, err := shop.step7()"})
}

// drawn hands out up to n defects as a search would, and returns their lines.
func drawn(q *quest, text *sourceText, n int) (lines []int) {
	for range n {
		c, ok := q.pick(text, func(candidate) bool { return true })
		if !ok {
			break
		}
		q.tried[c] = triedAlone
		q.worn.add(c.Mutant)
		lines = append(lines, c.Line)
	}
	return lines
}

func filler(lines int) []string { return slices.Repeat([]string{"n++"}, lines) }

func TestAssertionsTakeTurnsAtTheLinesThatTheyName(t *testing.T) {
	code := append(filler(300), "o.weight = w", "o.weight *= 2", "o.weight++", "o.price = p")
	q, text := questOver(code, "equal(3, order.Weight())", "equal(5, order.Price())")
	if got, want := drawn(q, text, 3), []int{301, 302, 304}; !slices.Equal(got, want) {
		t.Errorf("got lines %v, want %v", got, want)
	}
}

func TestTheFunctionThatGaveTheCheckedValueGoesFirst(t *testing.T) {
	q, text := questOver(filler(20), "equal(3, got)")
	if got := drawn(q, text, 1); !slices.Equal(got, []int{7}) {
		t.Errorf("got lines %v, want the one of step7", got)
	}
}

func TestALineThatWasTriedWaitsForTheOthers(t *testing.T) {
	q, text := questOver(filler(3), "equal(3, total)")
	q.reach.Hits[1].Place = q.reach.Hits[0].Place
	if got, want := drawn(q, text, 3), []int{1, 3, 1}; !slices.Equal(got, want) {
		t.Errorf("got lines %v, want %v", got, want)
	}
}

// An accusation rests on this: the queue is empty only when everything in it has had its run.
func TestEveryDefectIsHandedOutOnceAndAgainIfPutBack(t *testing.T) {
	const defects = 3*shortlist + 1
	q, text := questOver(filler(defects), "equal(3, got)", "equal(n, 4)")
	lines := drawn(q, text, shortlist)
	q.putBack(candidate{Mutant: q.reach.Hits[lines[0]-1].Mutant})
	lines = append(lines[1:], drawn(q, text, 2*defects)...)
	if distinct := slices.Compact(slices.Sorted(slices.Values(lines))); len(lines) != defects || len(distinct) != defects {
		t.Errorf("%d defects were handed out %d times, want %d once each", len(distinct), len(lines), defects)
	}
}

func TestABudgetIsKeptForTheVerdictsOfLaterTests(t *testing.T) {
	a := &auditor{deadline: time.Now().Add(100 * time.Hour), untaken: 3}
	if share := time.Until(a.takeShare(1)).Round(time.Hour); share != 20*time.Hour {
		t.Errorf("the first of three tests gets %v of 100h, want 20h", share)
	}
	if share := time.Until(a.takeShare(2)).Round(time.Hour); share != 100*time.Hour {
		t.Errorf("the last tests get %v, want all that is left", share)
	}
	q, _ := questOver(filler(1), "equal(3, got)")
	s := &search{auditor: a, shareEnds: time.Now().Add(-time.Hour)}
	if q.judged = true; !s.wants(q) {
		t.Error("a test without a verdict is given up after its share")
	}
	if q.proven = true; s.wants(q) {
		t.Error("a proven test takes more than its share")
	}
}

func TestOnlyAProvenTestRunsOutOfPicks(t *testing.T) {
	q, _ := questOver(filler(1), "equal(3, got)")
	s := &search{auditor: &auditor{}}
	if q.judged, q.chosen = true, mostChosen; !s.mayChoose(q) {
		t.Error("a test without a verdict is given up")
	}
	if q.proven = true; s.mayChoose(q) {
		t.Error("a proven test goes on choosing")
	}
	if s.All = true; !s.mayChoose(q) {
		t.Error("--all gives up")
	}
}

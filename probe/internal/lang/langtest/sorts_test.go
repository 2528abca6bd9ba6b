package langtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// relay is guarded code that hands on what a library gives it, so that only a changed result can make it wrong.
var relay = spelling{
	"go": `import "time"

func Parse(text string) time.Time {
	moment, _ := time.Parse(time.DateOnly, text)
	return moment
}
`,
	"python": `import datetime

read = datetime.date.fromisoformat


def parse(text):
    return read(text)
`,
	"js": `export function parse(text) {
  return new Date(text);
}
`,
}

func TestAMomentFromALibraryIsMadeWrong(t *testing.T) {
	checksDay := spelling{
		"go":     "if Parse(\"2024-03-09\").Day() != 9 {\n\tt.Error(\"day\")\n}",
		"python": "assert parse('2024-03-09').day == 9",
		"js":     "expect(parse('2024-03-09').getUTCDate()).toBe(9);",
	}
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		tests := fmt.Sprintf(d.header, "parse") + d.spell("day", "", checksDay.in(t, d))
		repo := d.repo(t, files{d.source: d.sourceHead + relay.in(t, d), d.testFile("shop"): tests})
		r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(r, "day"); got != "proven" {
			t.Errorf("it is %s", got)
		}
	})
}

// Go's types say what suits, and JavaScript's switch asks each value as it passes.
func TestOnlyTheDefectsThatSuitAValueAreTried(t *testing.T) {
	t.Parallel()
	d := dialects[slices.IndexFunc(dialects, func(d dialect) bool { return d.name == "python" })]
	// Nothing fires this test, so it gets every defect that it reaches.
	tried := func(value string) int {
		tests := fmt.Sprintf(d.header, "echo") + d.spell("it", "", "assert echo("+value+") is not Ellipsis")
		repo := d.repo(t, files{d.source: "def echo(value):\n    return value\n", d.testFile("shop"): tests})
		r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
		if err != nil || r.Guards[0].Verdict == report.Proven {
			t.Fatalf("with %s: %v\n%+v", value, err, r)
		}
		return r.Totals.Defects
	}
	// Only a number gets a sum, a product, a negation, a copy, and None for the argument.
	if none, number := tried("None"), tried("7"); number < none+5 {
		t.Errorf("None gets %d defects, and a number %d", none, number)
	}
}

func TestATextThatTheTestParsesIsMadeWrongAndStillParses(t *testing.T) {
	declares := spelling{
		"go":     "var Defaults = map[string]string{\"since\": \"2024.5\"}\n",
		"python": "defaults = {'since': '2024.5'}\n",
		"js":     "export const defaults = { since: '2024.5' };\n",
	}
	parses := spelling{
		"go":     "if n, _ := strconv.ParseFloat(Defaults[\"since\"], 64); n != 2024.5 {\n\tt.Error(n)\n}",
		"python": "since = float(defaults['since'])\nassert since == 2024.5",
		"js":     "expect(Number(defaults.since)).toBe(2024.5);",
	}
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		head := strings.Replace(fmt.Sprintf(d.header, "defaults"), "\t\"os\"\n", "\t\"os\"\n\t\"strconv\"\n", 1)
		tests := head + d.spell("it", "", parses.in(t, d))
		repo := d.repo(t, files{d.source: d.sourceHead + declares.in(t, d), d.testFile("shop"): tests})
		r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(r, "it"); got != "proven" {
			t.Errorf("it is %s", got)
		}
	})
}

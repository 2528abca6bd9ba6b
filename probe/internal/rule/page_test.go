package rule_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

var update = flag.Bool("update", false, "write docs/rules.md")

const pageFile = "../../../docs/rules.md"

// page returns the reference page of the rules and the operators.
func page() string {
	var out strings.Builder
	out.WriteString("# Rules and operators\n\n<!-- Made by `go test ./probe/internal/rule -update`. -->\n\n" +
		"A rule suspects an assertion, and the runs of an [audit](audit.md) decide: one that a defect fires is never dead.\n")
	for _, each := range append(slices.Clone(rule.All), rule.Duplicate) {
		language := slices.Max(slices.Collect(maps.Keys(each.Fixtures)))
		fmt.Fprintf(&out, "\n## %s\n\n%s %s\n\n```%s\n%s\n```\n", each.ID, each.Explanation, each.Cure, language, each.Fixtures[language])
	}
	out.WriteString("\n## Operators\n\nA defect's `operator` is the name in the first column. Its `kind` is that, or one of the other kinds.\n\n" +
		"| Operator | Class | Change | Other kinds |\n|---|---|---|---|\n")
	for _, o := range model.Operations {
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", o.Name, o.Class, o.Does, strings.Join(o.Aliases, ", "))
	}
	return out.String()
}

func TestReferencePageIsUpToDate(t *testing.T) {
	if *update {
		if err := os.WriteFile(pageFile, []byte(page()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(pageFile); err != nil || string(stored) != page() {
		t.Errorf("docs/rules.md is out of date (%v); run `go test ./probe/internal/rule -update`", err)
	}
}

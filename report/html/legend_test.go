package html

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The table in docs/rules.md is made from the engine's catalogue, and tested against it.
func TestTheLegendAgreesWithTheManual(t *testing.T) {
	for _, c := range []struct {
		page, row string
		legend    []entry
	}{
		{"rules.md", `(?m)^\| ([a-z-]+) \| [a-z]+ \| (.+?) \|`, operators},
		{"verdicts.md", `(?m)^- ([a-z-]+): ([^.]+)\.`, controls},
	} {
		page, err := os.ReadFile("../../docs/" + c.page)
		check(t, err)
		var want []entry
		for _, row := range regexp.MustCompile(c.row).FindAllStringSubmatch(strings.ReplaceAll(string(page), "`", ""), -1) {
			want = append(want, entry{row[1], strings.ToUpper(row[2][:1]) + row[2][1:]})
		}
		if diff := cmp.Diff(want, c.legend); diff != "" {
			t.Errorf("legend.go differs from docs/%s (-manual +legend):\n%s", c.page, diff)
		}
	}
}

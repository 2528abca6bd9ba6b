package langtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func TestUntouchedTestsRunAloneOnlyIfTheirGroupReachesTheChange(t *testing.T) {
	rows := []struct {
		find, replace string
		reached       bool
	}{
		{"hour > 8", "8 < hour", true},
		{"lent to ", "given to ", false},
	}
	inEach(t, func(t *testing.T, d dialect) {
		tests := fmt.Sprintf(d.header, libraryNames)
		for _, name := range []string{"first", "second", "third"} {
			tests += d.spell(name, "", checksOpen.in(t, d))
		}
		code := d.sourceHead + library.in(t, d)
		repo := d.repo(t, files{d.source: code, d.testFile("shop"): tests})
		for _, row := range rows {
			code = strings.Replace(code, row.find, row.replace, 1)
			repo.Commit(t, files{d.source: code})
			ranAlone := false
			watch := func(p probe.Progress) { ranAlone = ranAlone || strings.HasSuffix(p.Finished, "_third") }
			r, err := review(t.Context(), probe.Options{Dir: string(repo), Progress: watch})
			if err != nil {
				t.Fatal(err)
			}
			isUnrun := func(f report.Finding) bool { return strings.HasPrefix(f.Message, "no test runs") }
			if ranAlone != row.reached || slices.ContainsFunc(r.Findings, isUnrun) == row.reached {
				t.Errorf("after a change to %q a test ran alone: %t\n%+v", row.find, ranAlone, r.Findings)
			}
		}
	})
}

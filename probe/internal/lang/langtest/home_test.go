package langtest

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// Only a run without confinement can make the folder, and it does so while the other tests take their baselines.
func TestTestsThatMakeOneFolderOutsideTheCopyAreNotFlaky(t *testing.T) {
	makes := spelling{
		"go":     "if err := os.MkdirAll(%q, 0o755); err != nil {\n\tpanic(err)\n}\n",
		"python": "os.makedirs(%q, exist_ok=True)\n",
		"js":     "(await import('node:fs')).mkdirSync(%q, { recursive: true });\n",
	}
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		body := fmt.Sprintf(makes.in(t, d), filepath.Join(t.TempDir(), "settings")) + checksOpen.in(t, d)
		tests := fmt.Sprintf(d.header, libraryNames)
		for i := range 4 {
			tests += d.spell(fmt.Sprint("n", i), "", body)
		}
		repo := d.repo(t, files{d.source: d.sourceHead + library.in(t, d), d.testFile("shop"): tests})
		r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: probe.Options{Dir: string(repo), Jobs: 3}})
		if err != nil {
			t.Fatal(err)
		}
		if r.Exit != report.ExitVerified || len(r.Guards) != 4 {
			t.Errorf("exit %d with %d entries\n%+v", r.Exit, len(r.Guards), r.Findings)
		}
	})
}

package langtest

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// mindsTheWatch stands for a test that times itself, and is too slow while what it reaches is recorded.
var mindsTheWatch = spelling{
	"go":     "if os.Getenv(\"GUARDPROBE_REACH\") != \"\" {\n\tt.Fatal(\"slow\")\n}\n",
	"python": "assert not __import__('sys').gettrace(), 'slow'\n",
	"js":     "expect(process.env.GUARDPROBE_WATCH ?? '', 'slow').not.toContain('\"record\":true');\n",
}

func TestATestIsFlakyOnlyIfItAlsoFailsUnwatched(t *testing.T) {
	failsEveryFifthRun := spelling{
		"go": "runs, _ := os.ReadFile(%[1]q)\nos.WriteFile(%[1]q, append(runs, '.'), 0o644)\n" +
			"if len(runs)%%5 == 0 {\n\tt.Fatal(\"unlucky\")\n}\n",
		"python": "open(%[1]q, 'a').write('.')\nassert os.path.getsize(%[1]q) %% 5 != 1\n",
		"js": "const fs = await import('node:fs');\nfs.appendFileSync(%[1]q, '.');\n" +
			"expect(fs.statSync(%[1]q).size %% 5).not.toBe(1);\n",
	}
	maySkip := spelling{
		"go":     "if os.Getenv(\"OFFLINE\") != \"\" {\n\tt.Skip()\n}\n",
		"python": "if os.getenv('OFFLINE'):\n    pytest.skip()\n",
		"js":     "if (process.env.OFFLINE) return;\n",
	}
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		outside := t.TempDir()
		unlucky := fmt.Sprintf(failsEveryFifthRun.in(t, d), filepath.Join(outside, "runs"))
		tests := fmt.Sprintf(d.header, libraryNames)
		tests += d.spell("timed", "", mindsTheWatch.in(t, d)+checksOpen.in(t, d))
		tests += d.spell("gated", "", maySkip.in(t, d)+mindsTheWatch.in(t, d)+checksOpen.in(t, d))
		tests += d.spell("unlucky", "", unlucky+checksOpen.in(t, d))
		repo := d.repo(t, files{d.source: d.sourceHead + library.in(t, d), d.testFile("shop"): tests})
		r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo), AllowWrite: []string{outside}})
		if err != nil {
			t.Fatal(err)
		}
		const unwatched = "inconclusive/unwatched !inconclusive"
		for name, want := range map[string]string{"timed": unwatched, "gated": unwatched, "unlucky": "flaky !flaky"} {
			if got := outcome(r, name); got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
	})
}

func TestAnUndoneChangeDoesNotProveATestThatFailedUnderTheWatch(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		tests := d.testFile("shop")
		repo := d.repo(t, files{d.source: fee(d, "fee", "weight * 3")})
		repo.Commit(t, inBody(sound, mindsTheWatch)(d, tests))
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(r, "it"); got != "inconclusive/unwatched !inconclusive" || r.Exit == report.ExitVerified {
			t.Errorf("it is %s, with exit %d", got, r.Exit)
		}
	})
}

func TestADeclaredProofOfAnUnwatchedTestSaysNothingOfItsAssertions(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		content := inBody(sound, mindsTheWatch)(d, d.testFile("shop"))
		name := spelling{"go": "Test_it", "python": "test_it", "js": "test_it"}.in(t, d)
		const guard = "guards:\n  - {name: g, test: %s, defects: [{edit: {file: %s, find: '* 2', replace: '* 3'}}]}\n"
		content["guardprobe.yaml"] = fmt.Sprintf(guard, name, d.source)
		r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(d.repo(t, content))})
		if err != nil {
			t.Fatal(err)
		}
		entry := r.Guards[0]
		if got := outcome(r, "it"); got != "proven" || len(entry.Assertions) > 0 || entry.Strength != "" {
			t.Errorf("it is %s, of strength %q, with the assertions %+v", got, entry.Strength, entry.Assertions)
		}
	})
}

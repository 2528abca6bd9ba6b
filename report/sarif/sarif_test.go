package sarif

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/sample"
)

// outline returns what code scanning reads of each result.
func outline(t *testing.T, out string) (lines []string) {
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				Level, BaselineState string
				RuleIndex            int
				PartialFingerprints  map[string]string
				Suppressions         []any
				Locations            []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(out), &log); err != nil {
		t.Fatal(err)
	}
	for _, r := range log.Runs[0].Results {
		at := r.Locations[0].PhysicalLocation
		lines = append(lines, fmt.Sprintf("%s %s %s#%d %s %s suppressed=%d", r.Level, log.Runs[0].Tool.Driver.Rules[r.RuleIndex].ID,
			at.ArtifactLocation.URI, at.Region.StartLine, r.PartialFingerprints["primaryLocationLineHash"], r.BaselineState, len(r.Suppressions)))
	}
	return lines
}

func TestEachResultHasARuleAPlaceAFingerprintAndAStanding(t *testing.T) {
	r := sample.Audit()
	r.Findings[3].File = "a:b/ü #1.go"
	want := []string{
		"error vacuous fee_test.go#12 e1:1 new suppressed=0",
		"warning unproven-assertion fee_test.go#8 w1:1 new suppressed=0",
		"warning no-test guardprobe.yaml#1 w2:1 new suppressed=0",
		"note flaky old_test.go#2 k1:1 unchanged suppressed=1",
		"note test-removed a%3Ab/%C3%BC%20%231.go#1 a1:1 new suppressed=1",
	}
	if diff := cmp.Diff(want, outline(t, sample.Written(t, Write, r))); diff != "" {
		t.Error(diff)
	}
}

func TestAnExcusedFindingSaysSoInItsMessage(t *testing.T) {
	out := sample.Written(t, Write, sample.Audit())
	for _, want := range []string{`"Approved: TestGone is gone"`, `"Known: TestOld is flaky"`, `"no test changed"`} {
		if !strings.Contains(out, want) {
			t.Errorf("no message is %s", want)
		}
	}
}

func TestOnlyARunThatDidNotEndIsUnsuccessful(t *testing.T) {
	for exit, want := range map[int]string{
		report.ExitVerified:    "{true []}",
		report.ExitFindings:    "{true []}",
		report.ExitNotVerified: "{true [{warning}]}",
		report.ExitInterrupted: "{false []}",
		report.ExitCannotRun:   "{false []}",
	} {
		r := sample.Audit()
		r.Exit = exit
		var log struct {
			Runs []struct {
				Invocations []struct {
					ExecutionSuccessful        bool
					ToolExecutionNotifications []struct{ Level string }
				}
			}
		}
		if err := json.Unmarshal([]byte(sample.Written(t, Write, r)), &log); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(log.Runs[0].Invocations[0]); got != want {
			t.Errorf("exit %d gives %s, want %s", exit, got, want)
		}
	}
}

func TestPastTheLimitKnownFindingsGiveWayToNewOnes(t *testing.T) {
	r := sample.Large(5002)
	for i := range 5001 {
		r.Findings[i].Known = true
	}
	out := sample.Written(t, Write, r)
	if lines := outline(t, out); len(lines) != 5000 || !strings.Contains(lines[0], "5001:1 new") || !strings.Contains(out, "2 more findings") {
		t.Errorf("%d results, starting with %s", len(lines), lines[0])
	}
}

func TestEveryKindOfFindingHasALesson(t *testing.T) {
	words, err := os.ReadFile("../words.go")
	kinds := regexp.MustCompile(` Kind = "(.+)"`).FindAllSubmatch(words, -1)
	if err != nil || len(kinds) != len(lessons) {
		t.Errorf("%d kinds and %d lessons (%v)", len(kinds), len(lessons), err)
	}
	for _, kind := range kinds {
		if lessons[report.Kind(kind[1])] == (lesson{}) {
			t.Errorf("%s has none", kind[1])
		}
	}
}

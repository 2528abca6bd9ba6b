package golang

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

func transcribe(data []byte, chunk int) *transcript {
	var log transcript
	for part := range slices.Chunk(data, chunk) {
		_, _ = log.Write(part)
	}
	log.conclude(scratch.Exit{Code: 1})
	return &log
}

// The recordings are made by testdata/record.sh.
func TestEachTestIsJudgedByItsOwnRecord(t *testing.T) {
	for _, c := range []struct {
		recording, test string
		want            model.State
		says, omits     string
	}{
		{"ordinary", "TestPass", model.Passed, "no line end", "only a word"},
		{"ordinary", "TestFail", model.Failed, "only a word", "second row"},
		{"ordinary", "TestSkip", model.Skipped, "not today", ""},
		{"ordinary", "TestSkip/row", model.Skipped, "", ""},
		{"ordinary", "TestRows", model.Failed, "second row", ""},
		{"ordinary", "TestRows/same_name", model.Passed, "", "second row"},
		{"ordinary", "TestRows/same_name#01", model.Failed, "second row", ""},
		{"ordinary", "TestRows/absent", model.Absent, "", ""},
		{"ordinary", "TestParallel/good", model.Passed, "all is well", "went wrong"},
		{"ordinary", "TestParallel/bad", model.Failed, "went wrong", "all is well"},
		{"panic", "TestFail", model.Failed, "only a word", "in the test"},
		{"panic", "TestPanic", model.Crashed, "panic: in the test", ""},
		{"panic", "TestPanic/inner", model.Crashed, "panic: in the test", ""},
		{"panic", "TestLater", model.CutOff, "", ""},
		{"goroutine", "TestFail", model.Failed, "only a word", "elsewhere"},
		{"goroutine", "TestGoroutine", model.Running, "panic: elsewhere", ""},
		{"fatal", "TestFatal", model.Running, "gave up", ""},
		{"crowd", "TestCrowd", model.Running, "gave up", ""},
		{"crowd", "TestCrowd/bystander", model.CutOff, "", ""},
		{"nothing", "TestAbsent", model.Absent, "", ""},
	} {
		t.Run(c.recording+" "+c.test, func(t *testing.T) {
			data, err := os.ReadFile("testdata/" + c.recording + ".txt")
			if err != nil {
				t.Fatal(err)
			}
			for _, chunk := range []int{1, 7, len(data)} {
				run := transcribe(data, chunk).caseOf(c.test, 0, scratch.Exit{Code: 1})
				if run.State != c.want {
					t.Errorf("in chunks of %d: %s, want %s", chunk, run.State, c.want)
				}
				surplus := c.omits != "" && strings.Contains(run.Output, c.omits) || strings.ContainsRune(run.Output, frame)
				if !strings.Contains(run.Output, c.says) || surplus {
					t.Errorf("in chunks of %d: output %q, want %q without %q", chunk, run.Output, c.says, c.omits)
				}
			}
		})
	}
}

func TestFloodOfOutputKeepsItsEndAndItsResult(t *testing.T) {
	flood := strings.Repeat("x", 1<<20) + "\n" + strings.Repeat("noise\n", 100_000)
	log := transcribe([]byte("\x16=== RUN   TestA\n"+flood+"last words\n\x16--- FAIL: TestA (0.00s)\n\x16FAIL\n"), 4096)
	run := log.caseOf("TestA", 0, scratch.Exit{Code: 1})
	if run.State != model.Failed || len(run.Output) > 64<<10 || !strings.Contains(run.Output, "last words") {
		t.Errorf("got %s with %d bytes of output", run.State, len(run.Output))
	}
}

func FuzzOnlyAPassRecordPasses(f *testing.F) {
	for _, recording := range []string{"ordinary", "panic", "crowd"} {
		data, err := os.ReadFile("testdata/" + recording + ".txt")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data, "TestPass", uint8(3))
		f.Add(data, "TestFail", uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, test string, chunk uint8) {
		whole := transcribe(data, len(data)+1).caseOf(test, 0, scratch.Exit{}).State
		if whole == model.Passed && !strings.Contains(string(data), "--- PASS: "+test) {
			t.Errorf("%q passes without a record", test)
		}
		if cut := transcribe(data, int(chunk)+1).caseOf(test, 0, scratch.Exit{}).State; cut != whole {
			t.Errorf("read in pieces %q is %s, and whole %s", test, cut, whole)
		}
	})
}

// lines returns a transcript of lines that the testing package or the hooks print.
func lines(all ...string) *transcript {
	return transcribe([]byte("\x16"+strings.Join(all, "\n\x16")+"\n"), 5)
}

func TestAFailureThroughTheParentsTIsTheRunningSubtests(t *testing.T) {
	log := lines("=== RUN   TestA", "=== RUN   TestA/b", "=== HOOK FAILED TestA\t/x/a_test.go:7", "--- PASS: TestA/b (0s)",
		"=== RUN   TestA/c", "--- PASS: TestA/c (0s)", "=== HOOK FAILED TestA\t/x/a_test.go:9", "--- FAIL: TestA (0s)")
	for name, want := range map[string]model.State{"TestA/b": model.Failed, "TestA/c": model.Passed} {
		if got := log.caseOf(name, 0, scratch.Exit{Code: 1}).State; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestAParallelSiblingIsNoChildWhateverItsName(t *testing.T) {
	log := lines("=== RUN   TestA", "=== RUN   TestA/b", "=== PAUSE TestA/b", "=== RUN   TestA/b/1",
		"=== HOOK FAILED TestA/b/1", "--- FAIL: TestA/b/1 (0s)", "=== CONT  TestA/b", "--- PASS: TestA/b (0s)")
	if got := log.caseOf("TestA/b", 0, scratch.Exit{Code: 1}).State; got != model.Passed {
		t.Errorf("got %s", got)
	}
}

func TestOnlyWhatFollowsAFatalFailureInItsOwnRowIsMasked(t *testing.T) {
	log := lines("=== RUN   TestA", "=== RUN   TestA/b", "=== HOOK FAILED TestA/b", "=== HOOK SPARED TestA/b",
		"=== HOOK FAILED TestA/b", "--- FAIL: TestA/b (0s)", "=== RUN   TestA/c", "=== HOOK FAILED TestA/c")
	var masked []bool
	for _, e := range log.events {
		masked = append(masked, e.masked)
	}
	if !slices.Equal(masked, []bool{false, false, true, false}) {
		t.Errorf("got %v", masked)
	}
}

package golang_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/gitrepo"
)

func TestAScreeningEndsOnceAllGoroutinesAreAsleep(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	project, study := prepare(t, string(gitrepo.New(t, map[string]string{
		"go.mod":    "module x\n\ngo 1.22\n",
		"x.go":      "package x\n\nfunc Stop(end chan int) {\n\tclose(end)\n}\n",
		"x_test.go": "package x\n\nimport \"testing\"\n\nfunc TestIt(*testing.T) {\n\tend := make(chan int)\n\tStop(end)\n\t<-end\n}\n",
	})))
	waits := 0
	for mutant, starts := range reachers(t, project, study) {
		record := starts[0].Record
		screen := trial.Screen{Candidate: model.Candidate{Mutant: mutant}}
		if err := project.With(t.Context(), func(w *trial.Worker) error { return w.Screen(t.Context(), record, screen) }); err != nil {
			t.Fatal(err)
		}
		if run := record.Screenings()[len(record.Screenings())-1]; run.Result == report.ResultTimeout {
			waits++
			if !strings.Contains(run.Output, "all goroutines are asleep") {
				t.Errorf("under %s it was left to the time limit:\n%s", mutant.Kind, run.Output)
			}
		}
	}
	if waits == 0 {
		t.Error("no defect kept the test waiting")
	}
}

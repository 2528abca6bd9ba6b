package trial

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// outOfSpace keeps a full disk from passing as a red test or a broken build. Tests may print the same words on
// purpose, so for them it also checks that the disk really takes no more.
func (w *Worker) outOfSpace(run model.Run) error {
	if run.Passed() || !strings.Contains(strings.ToLower(run.Output), "no space left on device") {
		return nil
	}
	if run.Result != report.ResultBuildError {
		if probe, err := os.CreateTemp(w.Copy.Root, ".guardprobe-space"); err == nil {
			defer os.Remove(probe.Name())
			if _, err := probe.Write(make([]byte, 4<<20)); errors.Join(err, probe.Close()) == nil {
				return nil
			}
		}
	}
	return fmt.Errorf("the disk is full, so no result can be trusted; free some space "+
		"(`guardprobe clean` empties the cache) or set GUARDPROBE_CACHE to a folder on another disk:\n%s",
		strings.TrimSpace(run.Output))
}

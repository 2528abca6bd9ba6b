package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/guardprobe/guardprobe/probe"
)

func TestALogShowsSignsOfLifeWhileNoTestFinishes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		a := &app{stderr: &log}
		stop := a.showProgress()
		time.Sleep(longSilence + quietSpell + time.Second)
		a.Progress(probe.Progress{Done: 1, Total: 3, Finished: "first"})
		a.Progress(probe.Progress{Done: 2, Total: 3, Finished: "second"})
		stop()
		if want := "[0/0] still building or running tests\n[1/3] \"first\"\n"; log.String() != want {
			t.Errorf("the log is %q, want %q", log.String(), want)
		}
	})
}

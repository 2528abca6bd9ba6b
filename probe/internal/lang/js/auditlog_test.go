package js

import (
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/eventlog"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func TestOnlyTheTestThatRanOutOfStepsIsARunaway(t *testing.T) {
	events := model.Events{Cases: []model.Case{
		{Test: "loops", State: model.Crashed, Output: "Error: guardprobe stopped the code after too many steps"},
		{Test: "waits", State: model.Late},
	}}
	events.Exit.Elapsed = time.Second
	req := lang.Request{Tests: []model.Test{{Name: "loops"}, {Name: "waits"}}}
	new(audit).addLog(&events, req, &eventlog.Log{Notes: map[string][]string{"runaway": {""}}}, "/copy")
	if events.Cases[0].State != model.Runaway || events.Cases[1].State != model.Late || events.Exit.Elapsed == 0 {
		t.Errorf("got %+v", events)
	}
}

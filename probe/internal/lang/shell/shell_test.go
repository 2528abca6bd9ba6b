package shell

import (
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

func TestCommandThatCouldNotStartIsNotRed(t *testing.T) {
	for _, c := range []struct {
		exit scratch.Exit
		want model.State
	}{
		{scratch.Exit{}, model.Passed},
		{scratch.Exit{Code: 1}, model.Failed},
		{scratch.Exit{Code: 126}, model.Absent},
		{scratch.Exit{Code: 127}, model.Absent},
		{scratch.Exit{Code: 139}, model.Running},
		{scratch.Exit{Code: 255}, model.Failed},
		{scratch.Exit{TimedOut: true}, model.Running},
		{scratch.Exit{Code: 137, OutOfMemory: true}, model.Running},
	} {
		if got := state(c.exit); got != c.want {
			t.Errorf("%+v is %s, want %s", c.exit, got, c.want)
		}
	}
}

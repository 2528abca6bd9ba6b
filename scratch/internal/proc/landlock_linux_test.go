package proc

import (
	"os"
	"os/exec"
	"strconv"
	"testing"
)

func TestAConfinedProcessSignalsItsChildrenAndNoOthers(t *testing.T) {
	if scoped() == 0 {
		t.Skip("this kernel cannot confine signals")
	}
	bystander := exec.CommandContext(t.Context(), "sleep", "100")
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = bystander.Wait() })
	s, err := NewSupervisor()
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	const script = `sleep 100 & kill $! && echo child; kill $0 2>/dev/null && echo bystander
		kill -0 $PPID 2>/dev/null && echo parent`
	dir := t.TempDir()
	exit, err := s.Run(t.Context(), Spec{
		Args: []string{
			"sh", "-c", script, strconv.Itoa(bystander.Process.Pid),
		},
		Dir:      dir,
		Env:      os.Environ(),
		Writable: []string{dir},
	})
	if err != nil || exit.Output != "child\n" {
		t.Errorf("it signalled %q, %v; want only its child", exit.Output, err)
	}
}

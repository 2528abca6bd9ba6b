//go:build unix && !linux

package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

// childAttributes gives a child a session, and so a group, of its own.
// Without a terminal it can't be stopped by reading one.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// onMainThread matters only for confinement and for a parent's death signal, and this system has neither.
func onMainThread() bool { return false }

// CanConfine says why writes can't be confined here.
func CanConfine() error {
	return errors.New("confining writes needs Linux's Landlock, which " + runtime.GOOS + " lacks")
}

func confineThread([]string) error { return CanConfine() }

func processes(wanted func(pid int) bool) []process {
	out, _ := exec.Command("/bin/ps", "-ax", "-o", "pid=,ppid=,pgid=,rss=,state=").Output()
	var table []process
	for line := range strings.Lines(string(out)) {
		var p process
		var state string
		_, err := fmt.Sscan(line, &p.pid, &p.parent, &p.group, &p.resident, &state)
		if err == nil && state[0] != 'Z' && wanted(p.pid) {
			p.resident <<= 10
			table = append(table, p)
		}
	}
	return table
}

// marker returns a test for whether a process has the quarry's tag.
func (q quarry) marker() func(pid int) bool {
	out, _ := exec.Command("/bin/ps", "-axEww", "-o", "pid=,command=").Output()
	tagged := map[int]bool{}
	for line := range strings.Lines(string(out)) {
		var pid int
		if _, err := fmt.Sscan(line, &pid); err == nil && strings.Contains(line, q.tag) {
			tagged[pid] = true
		}
	}
	return func(pid int) bool { return tagged[pid] }
}

//go:build unix

package proc

import (
	"os"
	"slices"
	"syscall"
	"time"
)

// A process is one live row of the system's process table.
type process struct {
	pid, parent, group int
	resident           int64
}

// A quarry says which processes belong to a run. So do all their descendants.
type quarry struct {
	group int      // Their process group, or zero.
	tag   string   // Text in their environment.
	pipes []string // Their standard output or error.
}

// family returns the processes that match, with their descendants.
func family(table []process, match func(process) bool) []process {
	var found []process
	children := map[int][]process{}
	for _, p := range table {
		if match(p) {
			found = append(found, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		parent := found[i].pid
		found = append(found, children[parent]...)
		delete(children, parent)
	}
	return found
}

// A meter reads the memory of one group again and again.
type meter struct {
	group     int
	strangers map[int]bool // The other processes at the last reading. They cannot join, so they are not read again.
}

// resident returns the bytes of memory that the group and its descendants hold.
func (m *meter) resident() (total int64) {
	others := map[int]bool{}
	table := processes(func(pid int) bool {
		others[pid] = true
		return !m.strangers[pid]
	})
	for _, p := range family(table, func(p process) bool { return p.group == m.group }) {
		total += p.resident
		delete(others, p.pid)
	}
	m.strangers = others
	return total
}

func anyProcess(int) bool { return true }

// freeze stops a quarry's processes until no new one turns up, and returns them. A parent that was killed at once
// could leave a child, forked since the last look, that nothing traces to the run any more.
func freeze(q quarry, deadline time.Time) []process {
	self, frozen := os.Getpid(), map[int]bool{}
	for {
		marked, known := q.marker(), len(frozen)
		found := family(processes(anyProcess), func(p process) bool {
			return p.pid != self && (q.group != 0 && p.group == q.group || marked(p.pid))
		})
		for _, p := range found {
			frozen[p.pid] = true
			_ = syscall.Kill(p.pid, syscall.SIGSTOP)
		}
		if len(frozen) == known || time.Now().After(deadline) {
			return found
		}
		time.Sleep(time.Millisecond)
	}
}

// sweep kills a quarry, again and again while it forks. It gives up on a process that will not die.
func sweep(q quarry) {
	ourGroup := syscall.Getpgrp()
	for deadline := time.Now().Add(3 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		killed := false
		// Children go first, since the end of a parent can wake them.
		for _, p := range slices.Backward(freeze(q, deadline.Add(-time.Second))) {
			// Killing a group also takes a child that is being forked at this moment.
			if p.group == p.pid && p.group != ourGroup {
				killed = syscall.Kill(-p.group, syscall.SIGKILL) == nil || killed
			}
			killed = syscall.Kill(p.pid, syscall.SIGKILL) != syscall.EPERM || killed
		}
		if !killed {
			return
		}
	}
}

package proc

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// childAttributes gives a child a session, and so a group, of its own.
// Without a terminal it can't be stopped by reading one.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

func onMainThread() bool { return syscall.Gettid() == syscall.Getpid() }

func processes(wanted func(pid int) bool) []process {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	var table []process
	var buffer [1024]byte
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && wanted(pid) {
			if p, ok := parseStat(pid, readStat(name, buffer[:])); ok {
				table = append(table, p)
			}
		}
	}
	return table
}

func readStat(pid string, buffer []byte) []byte {
	fd, err := syscall.Open("/proc/"+pid+"/stat", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	n, _ := syscall.Read(fd, buffer)
	return buffer[:max(n, 0)]
}

// parseStat leaves out dead processes and the kernel's threads.
func parseStat(pid int, stat []byte) (process, bool) {
	// Counted from after the name, which may hold anything.
	const state, parent, group, threads, pages = 0, 1, 2, 17, 21
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= pages || fields[state] == "Z" && fields[threads] == "1" {
		return process{}, false
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(fields[i])
		return n
	}
	p := process{pid, number(parent), number(group), int64(number(pages)) * int64(os.Getpagesize())}
	return p, p.group != 0 || p.resident > 0
}

// marker returns a test for whether a process has the quarry's tag or writes to one of its pipes.
func (q quarry) marker() func(pid int) bool {
	return func(pid int) bool {
		dir := "/proc/" + strconv.Itoa(pid)
		if environ, _ := os.ReadFile(dir + "/environ"); bytes.Contains(environ, []byte(q.tag)) {
			return true
		}
		return len(q.pipes) > 0 && slices.ContainsFunc([]string{"/fd/1", "/fd/2"}, func(fd string) bool {
			target, _ := os.Readlink(dir + fd)
			return slices.Contains(q.pipes, target)
		})
	}
}

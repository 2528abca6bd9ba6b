//go:build unix

package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A starter is a thread that does nothing but start children. They inherit its confinement, and they
// are killed when it ends, which an ordinary thread of the Go runtime may do at any time.
type starter chan func()

func newStarter(writable []string) (starter, error) {
	s, ready := make(starter), make(chan error)
	go s.serve(writable, ready)
	return s, <-ready
}

// serve never unlocks its thread, so the thread ends with it and runs nothing else.
func (s starter) serve(writable []string, ready chan<- error) {
	runtime.LockOSThread()
	if onMainThread() {
		// The main thread stands for the whole process, and never ends. Holding it sends the next attempt elsewhere.
		defer runtime.UnlockOSThread()
		elsewhere := make(chan error)
		go s.serve(writable, elsewhere)
		ready <- <-elsewhere
		return
	}
	var err error
	if writable != nil {
		err = confineThread(writable)
	}
	ready <- err
	if err == nil {
		for job := range s {
			job()
		}
	}
}

func (s starter) start(spec Spec, env []string, files []*os.File) (process *os.Process, err error) {
	program, err := lookPath(spec)
	if err != nil {
		return nil, err
	}
	attr := &os.ProcAttr{Dir: spec.Dir, Env: env, Files: files, Sys: childAttributes()}
	done := make(chan struct{}, 1)
	for range 50 {
		s <- func() {
			process, err = os.StartProcess(program, spec.Args, attr)
			done <- struct{}{}
		}
		// A program that was just written is busy until every child forked meanwhile has reached exec.
		<-done
		if !errors.Is(err, syscall.ETXTBSY) {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	if errors.Is(err, fs.ErrNotExist) {
		if _, missing := os.Stat(spec.Dir); missing != nil {
			return nil, fmt.Errorf("cannot run %s: its working folder is missing: %w", spec.Args[0], missing)
		}
		return nil, fmt.Errorf("%w: %s, or the interpreter that it names", exec.ErrNotFound, program)
	}
	return process, err
}

// lookPath searches the child's PATH. Ours may lead into the checkout.
func lookPath(spec Spec) (string, error) {
	if len(spec.Args) == 0 {
		return "", errors.New("the command is empty")
	}
	name, search := spec.Args[0], "/usr/bin:/bin"
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, variable := range spec.Env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			search = value
		}
	}
	for _, dir := range filepath.SplitList(search) {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(spec.Dir, dir)
		}
		info, err := os.Stat(filepath.Join(dir, name))
		if err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return filepath.Join(dir, name), nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

// starters keeps one starter for each set of writable places.
type starters struct {
	mu    sync.Mutex
	byKey map[string]starter
	users int
}

// get returns a starter, which stays alive until put is called.
func (p *starters) get(writable []string) (starter, error) {
	if CanConfine() != nil {
		writable = nil
	}
	// A rule holds for a folder and not for its name, so a folder that was made anew needs a new thread.
	var key []byte
	for _, name := range writable {
		var stat syscall.Stat_t
		_ = syscall.Stat(name, &stat) // A missing folder counts as inode zero.
		key = append(strconv.AppendUint(append(append(key, name...), 0), stat.Ino, 10), 0)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.byKey[string(key)]
	if s == nil {
		if p.users == 0 && len(p.byKey) >= 8 || p.byKey == nil {
			p.stop()
		}
		var err error
		if s, err = newStarter(writable); err != nil {
			return nil, fmt.Errorf("confining a process: %w", err)
		}
		p.byKey[string(key)] = s
	}
	p.users++
	return s, nil
}

func (p *starters) put() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users--
}

// stop ends all threads. None may be in use.
func (p *starters) stop() {
	for _, s := range p.byKey {
		close(s)
	}
	p.byKey = map[string]starter{}
}

package main

import (
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report/terminal"
)

const (
	quietSpell  = 15 * time.Second // How long a log goes without naming a finished test.
	longSilence = time.Minute      // How long it goes without any sign of life.
)

// showProgress draws a bar on a terminal, and elsewhere prints a plain line now and then.
func (a *app) showProgress() (stop func()) {
	if !isTerminal(a.stderr) {
		return a.logProgress()
	}
	bar := progressbar.NewOptions(1,
		progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription("probing"), progressbar.OptionSetWidth(30),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionSetPredictTime(false),
		progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish())
	a.Progress = func(p probe.Progress) {
		// One step more than is known keeps the bar from finishing while work may still be found.
		bar.Describe(fmt.Sprintf("probing %d/%d", p.Done, p.Total))
		bar.ChangeMax(p.Total + 1)
		_ = bar.Set(p.Done)
	}
	return func() { _ = bar.Finish() }
}

// logProgress names a finished test now and then, and says so when none has finished for long.
func (a *app) logProgress() (stop func()) {
	var mu sync.Mutex
	var latest probe.Progress
	last := time.Now()
	say := func(after time.Duration, what string) {
		if time.Since(last) >= after {
			last = time.Now()
			fmt.Fprintf(a.stderr, "[%d/%d] %s\n", latest.Done, latest.Total, what)
		}
	}
	spell := quietSpell
	if a.verbose {
		spell = 0
	}
	a.Progress = func(p probe.Progress) {
		mu.Lock()
		defer mu.Unlock()
		latest = p
		if p.Finished != "" {
			say(spell, terminal.Plain(strconv.Quote(p.Finished)))
		}
	}
	done := make(chan struct{})
	var reminder sync.WaitGroup
	reminder.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(quietSpell):
			}
			mu.Lock()
			say(longSilence, "still building or running tests")
			mu.Unlock()
		}
	})
	return func() {
		close(done)
		reminder.Wait()
	}
}

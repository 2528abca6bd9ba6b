package trial

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// buildLimit ends a build command that hangs.
const buildLimit = 30 * time.Minute

// A Bench is one worker's scratch copy.
type Bench struct {
	Stage runner.Stage

	lab        *Lab
	used       bool          // Something may have changed the copy since the last reset.
	ran        bool          // Tests have run in it since then.
	intended   []inject.File // The defect's files as they were written, adaptations included.
	unbuilt    bool          // The build command has not run since the last change.
	generated  bool          // A generated defect has been in the copy since the last reset, so every run is confined.
	buildError string
	resetAt    time.Time
	resetCost  time.Duration
	longest    time.Duration // For any one run. Zero is no limit beyond the run's own.
}

// Reset makes the copy hold the clean tree and nothing else.
func (b *Bench) Reset(ctx context.Context) error {
	if !b.used {
		return nil
	}
	started := time.Now()
	if err := b.Stage.Reset(ctx, b.lab.snapshot); err != nil {
		return err
	}
	b.Stage.Laid = nil
	if err := b.write(b.lab.overlay); err != nil {
		return err
	}
	if err := b.Lay(ctx, nil); err != nil {
		return err
	}
	b.used, b.ran, b.resetAt = false, false, time.Now()
	b.generated = false
	b.resetCost = b.resetAt.Sub(started)
	return nil
}

// renew starts again from an empty folder.
func (b *Bench) renew(ctx context.Context) error {
	if err := b.Stage.Wipe(); err != nil {
		return err
	}
	b.used = true
	return b.Reset(ctx)
}

// Lay takes the current defect's files out and puts these in. Whatever runs have left in the copy stays.
func (b *Bench) Lay(ctx context.Context, files []inject.File) error {
	b.used, b.unbuilt = true, true
	var changes []inject.File
	for _, old := range b.Stage.Laid {
		if !slices.ContainsFunc(files, func(f inject.File) bool { return f.Path == old.Path }) {
			clean, err := inject.Read(b.lab.Tree, old.Path)
			if err != nil {
				return err
			}
			changes = append(changes, clean)
		}
	}
	if err := b.write(append(changes, files...)); err != nil {
		return err
	}
	b.Stage.Laid, b.Stage.Tree, b.Stage.State = files, runner.Over(b.lab.Tree, files), ""
	if b.lab.Settings.Build == "" {
		b.Stage.State = b.lab.name + fingerprint(files)
	}
	b.intended = slices.Clone(files)
	return b.adapt(ctx)
}

func (b *Bench) adapt(ctx context.Context) error {
	b.Stage.Env = nil
	for _, lang := range b.lab.Languages {
		adaptation, err := lang.Adapt(ctx, &b.Stage)
		if err != nil {
			return err
		}
		b.Stage.Env = append(b.Stage.Env, adaptation.Env...)
		for _, f := range adaptation.Files {
			if i := slices.IndexFunc(b.intended, func(laid inject.File) bool { return laid.Path == f.Path }); i >= 0 {
				b.intended[i] = f
			}
			if !b.Stage.Holds(scratch.File(f)) {
				if err := b.Stage.Write(scratch.File(f)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// write removes files first, so that a file may take the place of a folder.
func (b *Bench) write(files []inject.File) error {
	var gone, present []scratch.File
	for _, f := range files {
		if f.Absent {
			gone = append(gone, scratch.File(f))
		} else {
			present = append(present, scratch.File(f))
		}
	}
	return b.Stage.Write(append(gone, present...)...)
}

// holdsDefect reports whether the disk has the defect's bytes.
func (b *Bench) holdsDefect() bool {
	return !slices.ContainsFunc(b.intended, func(f inject.File) bool { return !b.Stage.Holds(scratch.File(f)) })
}

// ErrTooSlow says that a run took longer than Within allows. It is no result of the test.
var ErrTooSlow = errors.New("the run did not end in the time that it could be given")

// Within does some work in which a run that takes longer than a limit ends with ErrTooSlow. Zero is no limit.
func (b *Bench) Within(longest time.Duration, work func() error) error {
	b.longest = longest
	defer func() { b.longest = 0 }()
	return work()
}

// Run runs tests on the copy as it stands. A solitary run waits until nothing else is running.
func (b *Bench) Run(ctx context.Context, req runner.Request, solitary bool) ([]runner.Result, error) {
	site := b.lab.site
	if solitary {
		site.quiet.Lock()
		defer site.quiet.Unlock()
	} else {
		site.quiet.RLock()
		defer site.quiet.RUnlock()
	}
	b.used = true
	if err := b.build(ctx); err != nil {
		return nil, err
	}
	if b.buildError != "" {
		return req.Each(controls.Run{Result: report.ResultBuildError, Output: b.buildError}), nil
	}
	site.runs.Add(1)
	req.Memory = site.limits.Memory
	req.Confine = req.Confine || b.generated
	req.Writable = site.limits.Writable
	hurried := b.longest > 0 && b.longest < req.Timeout
	if hurried {
		req.Timeout = b.longest
	}
	results, err := req.Tests[0].Runner.Run(ctx, &b.Stage, req)
	if b.ran && errors.Is(err, fs.ErrNotExist) {
		spoiled := controls.Run{Result: report.ResultNotRun, Why: report.Stale, Output: "An earlier run removed what this one needs: " + err.Error()}
		return req.Each(spoiled), ctx.Err()
	}
	if b.ran = true; err != nil {
		return nil, err
	}
	for i := range results {
		if hurried && results[i].Result == report.ResultTimeout {
			return nil, ErrTooSlow
		}
		results[i].Solitary = solitary
		if err := outOfSpace(results[i].Run, b.Stage.Root); err != nil {
			return nil, err
		}
	}
	return results, ctx.Err()
}

// build runs the guard file's build command, once after each change to the copy.
func (b *Bench) build(ctx context.Context) error {
	command := b.lab.Settings.Build
	if command == "" || !b.unbuilt {
		return nil
	}
	exit, err := b.Stage.Run(ctx, runner.Request{Timeout: buildLimit}.Command(&b.Stage, ".", "sh", "-c", command))
	if err != nil {
		return fmt.Errorf("running the build command: %w", err)
	}
	b.unbuilt, b.buildError = false, ""
	if exit.Code != 0 {
		b.buildError = fmt.Sprintf("%s\nThe build command %q exited with %d.", exit.Output, command, exit.Code)
	}
	return nil
}

// fingerprint is equal for equal sets of files.
func fingerprint(files []inject.File) string {
	hash := sha256.New()
	for _, f := range files {
		fmt.Fprintf(hash, "%q %o %t %d\n", f.Path, f.Mode, f.Absent, len(f.Data))
		hash.Write(f.Data)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:10])
}

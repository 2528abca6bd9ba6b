package review

import (
	"context"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// widerRounds is how often a command must fail in one tree and pass in another, in turn, before that counts.
const widerRounds = 2

// runWider runs the commands that may show more of the change than the affected tests did, file by file. A test that is
// newly amiss would turn those that run it red too, and has its own finding.
func (r *review) runWider(ctx context.Context) error {
	isAmiss := slices.ContainsFunc(r.affected, func(test model.Test) bool {
		return judge.IsAmiss(r.now.Run(test.ID())) && !judge.IsAmiss(r.before.Run(test.ID()))
	})
	commands, err := r.widerCommands(ctx)
	if err != nil {
		return err
	}
	for _, command := range commands {
		if isAmiss && command.runsTests() || r.hasFailingCommand && command.Stands == lang.AsPartOf {
			continue
		}
		if err := r.tryWider(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

// tryWider reports a command that the change turns red.
func (r *review) tryWider(ctx context.Context, w wider) error {
	switch {
	case w.watches:
		r.Report.Note("`%s` was not run, since it waits for files to change.", w.Name)
		return nil
	case w.isOwn && !r.CanConfine():
		r.Report.Note("`%s` was not run, though %s, since it cannot be confined here.", w.Name, w.Why)
		return nil
	}
	wasChecked := slices.Contains(r.Report.Header.Review.Gates, w.Name)
	run, now, err := r.firstRun(ctx, w, wasChecked)
	switch {
	case err != nil:
		return err
	case now.Sound() && (w.isOwn || w.Stands == lang.InPlace):
		return r.tryUnjudged(ctx, run, w.isOwn)
	case now.Sound(), wasChecked: // The check of a gate has accounted for its being red.
		return nil
	case now.Baseline().Why == report.TooSlow:
		r.Report.Note("`%s` did not end within the time limit. It was run because %s. Raise --timeout, or name a "+
			"quicker command as `gate:`.", w.Name, w.Why)
		r.Report.Unverified()
		return nil
	}
	broke, err := r.turnsRed(ctx, run, r.change.Before, r.change.Now)
	if !broke && err == nil && w.narrowed != nil { // Some package that the change leaves alone may be red in both.
		broke, err = r.turnsRed(ctx, r.ofOldPackages(*w.narrowed), r.change.Before, r.change.Now)
	}
	if !broke && err == nil && !w.isOwn {
		var part *lang.WiderRun
		if part, err = r.partThatTurnsRed(ctx, run); part != nil {
			broke, w.Name, w.File = true, part.Name, r.fileIn(part.Packages, w.File)
			now, err = r.commandRecord(ctx, r.change.Now, part.Name, part.Name)
		}
	}
	if broke && err == nil {
		broke, err = r.passConfined(ctx)
	}
	if err != nil {
		return err
	}
	if !broke {
		ran := r.Report.Header.Review
		ran.Gates = slices.DeleteFunc(ran.Gates, func(name string) bool { return name == run.Name })
		r.Report.Note("`%s` does not pass in a confined copy, and this change was not shown to be the cause. It was run "+
			"because %s. Give it what it needs (see --allow-write), or name another as `gate:`.", w.Name, w.Why)
		return nil
	}
	changed := slices.Concat(r.change.Code, r.change.TestSide)
	at := w.File
	if (w.isOwn || w.Stands == lang.InPlace) && len(changed) > 0 && !slices.Contains(changed, at) {
		at = changed[0]
	}
	if r.Report.CommandFails(judge.Gate{Name: w.Name, File: at, Edit: r.editOf(changed)}, w.Why, now.Baseline()) {
		r.hasFailingCommand = true
	}
	return nil
}

// firstRun runs a command on the subject. If it passes for the affected packages, the others are left out.
func (r *review) firstRun(ctx context.Context, w wider, wasChecked bool) (lang.WiderRun, *model.Record, error) {
	run := w.WiderRun
	if w.narrowed != nil && !wasChecked {
		narrowed, err := r.commandRecord(ctx, r.change.Now, w.narrowed.Name, w.narrowed.LineFor(r.subject))
		if err != nil {
			return run, nil, err
		}
		if narrowed.Sound() {
			run = *w.narrowed
		}
	}
	if !wasChecked && w.Stands != lang.AsPartOf {
		r.Report.Header.Review.Gates = append(r.Report.Header.Review.Gates, run.Name)
	}
	record, err := r.commandRecord(ctx, r.change.Now, run.Name, run.LineFor(r.subject))
	return run, record, err
}

// ofOldPackages returns a go test without the packages that have no tests at the base, and so no result to compare with.
func (r *review) ofOldPackages(run lang.WiderRun) lang.WiderRun {
	run.Packages = lang.Where(run.Packages, func(folder string) bool {
		return slices.ContainsFunc(r.old, func(test model.Test) bool { return path.Dir(test.File) == folder })
	})
	run.Name = run.LineFor(r.base)
	return run
}

// passConfined reports whether the affected tests that pass do so when they are confined, too.
func (r *review) passConfined(ctx context.Context) (bool, error) {
	green := lang.Where(r.affected, func(test model.Test) bool { return r.now.Run(test.ID()).Passed() })
	results, err := r.RunGroups(ctx, r.change.Now, green, session.Manner{Confined: true})
	return !slices.ContainsFunc(green, func(test model.Test) bool { return results.Run(test.ID()).Result.Red() }), err
}

// turnsRed reports whether a command passes in one tree and fails in another, each time that it is tried.
func (r *review) turnsRed(ctx context.Context, w lang.WiderRun, green, red *trial.Project) (bool, error) {
	for round := range widerRounds {
		run := func(p *trial.Project) (*model.Record, error) {
			if round == 0 {
				return r.commandRecord(ctx, p, w.Name, w.LineFor(p.Tree))
			}
			return baselineOf(ctx, p, r.commandGuard(w.Name, w.LineFor(p.Tree)))
		}
		failed, err := run(red)
		if err != nil || judge.Declared(failed).Verdict != report.Failing {
			return false, err
		}
		passed, err := run(green)
		if err != nil || !passed.Sound() {
			return false, err
		}
	}
	return true, nil
}

// editOf identifies what the change has made of some files.
func (r *review) editOf(files []string) string {
	var contents []string
	for _, file := range files {
		contents = append(contents, file, lang.Content(r.subject, file))
	}
	return lang.Digest(contents...)
}

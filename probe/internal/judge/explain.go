package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// explain says what was seen, as the rest of a sentence that starts with the guard's name, and what to do next.
func explain(c Case) (seen, cure string) {
	switch c.Verdict {
	case report.Proven:
		return explainProof(c), ""
	case report.Waived:
		return "is waived", ""
	case report.Failing:
		if slices.ContainsFunc(c.Clean(), func(run model.Run) bool { return run.Result.Red() }) {
			return "fails on the clean code", "Make it pass first: a test that is already red can prove nothing."
		}
		return "does not build or start on the clean code",
			"Mend the error, or install the dependencies of this commit. " +
				"If it needs a large ignored folder, name that under `copy:` in the guard file."
	case report.Flaky:
		return "is flaky: it gave different results on the same clean code",
			"Remove what varies between runs: time, order, randomness, or files that it leaves behind."
	case report.Vacuous:
		return "cannot fail the run: it went red, and the process exited 0 all the same",
			"Pass the result on, as in os.Exit(m.Run())."
	case report.Blind:
		return explainBlind(c)
	}
	if c.Trial < 0 {
		seen, cure = explainBaseline(c)
	} else {
		seen, cure = explainTrial(c)
	}
	return "is inconclusive: " + seen, cure
}

func explainProof(c Case) string {
	if c.Reason == report.NewCode {
		return "went red only when the new code was gutted, so it shows no earlier defect"
	}
	if c.Reason == report.Intermittent {
		runs := c.Standing[c.Trial].Injected
		return fmt.Sprintf("went red in %d of %d runs under the defect, and in no clean run", countRed(runs), len(runs))
	}
	return "was green, went red under the defect, and was green again without it"
}

func countRed(runs []controls.Run) (n int) {
	for _, run := range runs {
		if run.Result.Red() {
			n++
		}
	}
	return n
}

func explainBlind(c Case) (seen, cure string) {
	switch declared := c.Guard.Title != ""; {
	case !declared && c.Reason == report.NotReached:
		return "is blind: it never runs the code that the change touched",
			"If it is meant to guard the change, give it an input that takes that path."
	case !declared:
		return "is blind: it stayed green with the change undone",
			"If it is meant to guard the change, give it an input that the old code gets wrong."
	case c.Reason == report.NotReached:
		return "is blind: it never runs the line that the defect changed",
			"Give it an input that takes that path, or name the test that does."
	}
	return "is blind: it stayed green under the defect",
		"Give it an input for which the defect changes the result, and check that result."
}

func explainBaseline(c Case) (seen, cure string) {
	switch {
	case c.Problem != nil:
		return c.Problem.Error(), "Correct its id in the guard file."
	case c.Guard.Name == "":
		seen, _, _ = strings.Cut(cmp.Or(c.Guard.Unsupported, "the tests of this file can't be listed"), "\n")
		return seen, "Name one, as in `guardprobe fix --test " + c.Guard.ID() +
			"NAME`. If guardprobe does not know its runner, describe that under `runners:` in the guard file."
	case c.Reason == report.Skipped:
		return "it was skipped", "Give it what it needs to run, for example through the guard's `env`."
	case c.Reason == report.TooSlow:
		return "on the clean code it did not end within the time limit", "Raise --timeout, or mend what keeps it waiting."
	case c.Reason == report.NotFound && c.Guard.File == "":
		return "its command could not start", "Install the program, or correct its name."
	case c.Reason == report.NotFound:
		return "the runner has no record of it",
			"Check its id against `guardprobe list`, and any tags or filters that leave it out."
	case c.Reason == report.NotLanded:
		return "there was no defect to try", "Use `guardprobe audit` to try it against generated defects."
	}
	return "its run on the clean code gave no result of its own", "Run it by hand to see what stops it."
}

func explainTrial(c Case) (seen, cure string) {
	trial := c.Standing[c.Trial]
	switch c.Reason {
	case report.NotLanded:
		return "the defect did not land", sentence(trial.Hint, "the copy did not hold the intended bytes; run it again")
	case report.BuildError:
		if c.Guard.Title == "" {
			return "it does not build with the change undone, wholly or in part",
				"Add a test that compiles against the old code too, or try `guardprobe audit`."
		}
		return "with the defect the code does not build or start, and that is not the guard's doing",
			"Write a defect that builds."
	case report.NotLoaded:
		return "it did not use the injected file", sentence(trial.Hint, "inject into a file that the guard loads")
	case report.Skipped:
		return "under the defect it was skipped", "Choose a defect that lets it run."
	case report.NotFound:
		return "under the defect it never started",
			"Choose a defect that lets it start, or guard with the test that stopped it."
	case report.WrongReason:
		if c.Guard.Expect != nil && trial.Result().Red() {
			return fmt.Sprintf("it went red, but its output does not match `%s`", c.Guard.Expect),
				"Check that it fails for the reason that you mean, then correct `expect` or the defect."
		}
		return "under the defect a hook, a fixture or another test went wrong, and not the test itself",
			"Choose a narrower defect."
	case report.Stale:
		return "a cache or a leftover file answered for other bytes",
			"Make the guard rebuild what it uses, or add a `build:` command to the guard file."
	case report.CrashOnly:
		return "only part of the change could be undone, and under that it crashed instead of failing a check",
			"Add a test that compiles against the old code too."
	}
	if reds := countRed(trial.Injected); reds > 0 && reds < len(trial.Injected) {
		cure = "give it a `repeat:` at which ten are red."
		if c.Guard.Title == "" {
			cure = "have it repeat its steps until the old code always fails, or declare it with `repeat:`."
		}
		return fmt.Sprintf("it went red in only %d of %d runs under the defect", reds, len(trial.Injected)),
			"Remove what varies between runs. If it guards against a race, " + cure
	}
	return "its runs under the defect were not steady",
		"Remove what varies between runs, or raise --timeout if it came close to the limit."
}

// sentence ends a hint, or its stand-in, with a full stop. It starts with a capital unless it starts with a name.
func sentence(hint, otherwise string) string {
	text := cmp.Or(hint, otherwise)
	if first, _, _ := strings.Cut(text, " "); first == "the" || first == "a" || first == "no" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return text + "."
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func (a *app) fix() *cobra.Command {
	var opts probe.FixOptions
	cmd := a.measuring(&cobra.Command{
		Use:   "fix [REV]",
		Short: "Check that a change's tests fail on the previous source and pass now",
		Long: `Check that a change's tests fail on the previous source and pass now.

Without REV the change is your uncommitted work if there is any, else the last commit.
The base is HEAD for uncommitted work, and else the commit's first parent. --base is taken as it is,
not as a merge base. A flaky or vacuous test is exit 1, and a --test that is not proven or waived is exit 3.

With --hunks a new function is gutted. Changes to comments, layout and imports are no parts, and
a note counts the parts that do not build alone.

--save adds nothing for a refused fix, nor a proof that is there already. Nor does it add one that
needs other tests left out, since a declared defect may not touch the test side.

--qa-root takes the open findings in DIR/findings/ID.json and in "findings" of DIR/state.json.
Each one's verification_test must be a test id, and counts as --test. The base is last_run.git_sha
of the state. "guardprobe list" prints what belongs in DIR/test-ids.txt.

--record writes to each finding's own file, keeps unknown keys and never touches state.json.
A test that went red on the old behaviour gives fix_verified: true, status: resolved and
outcome: confirmed. Anything else gives fix_verified: false, and the finding stays open.
Either way, the key "guardprobe" holds the verdict and the two trees.`,
		Example: `  guardprobe fix                          # uncommitted work, or the last commit
  guardprobe fix 4f2a9c1                  # an earlier commit
  guardprobe fix --base main --hunks      # a branch, and each part of it alone
  guardprobe fix --test TestRounding --save`,
		Args: takes(0, 1, "at most one revision"),
	}, func(cmd *cobra.Command, args []string) (*report.Report, error) {
		opts.Options = a.Options
		if len(args) > 0 {
			opts.Rev = args[0]
		}
		return probe.Fix(cmd.Context(), opts)
	})
	flags := cmd.Flags()
	flags.StringVar(&opts.Base, "base", "", "take the previous source from `REV`")
	flags.StringArrayVar(&opts.Tests, "test", nil, "try the test with this `ID` instead of the touched ones (repeatable)")
	flags.BoolVar(&opts.Hunks, "hunks", false, "also undo each part of the change alone")
	flags.BoolVar(&opts.Save, "save", false, "add the proof to the guard file")
	flags.StringVar(&opts.QARoot, "qa-root", "", "take the tests and the base from the Verdict QA folder `DIR`")
	flags.BoolVar(&opts.Record, "record", false, "with --qa-root, write the measurement to each finding")
	flags.DurationVar(&opts.Budget, "budget", 0, "stop after `D`, such as 5m, and say what is left")
	return cmd
}

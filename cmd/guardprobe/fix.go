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

Without REV the change is your uncommitted work if there is any, else the last commit.`,
		Example: `  guardprobe fix                          # uncommitted work, or the last commit
  guardprobe fix 4f2a9c1                  # an earlier commit
  guardprobe fix --base main --hunks      # a branch, and each part of it alone
  guardprobe fix --test TestRounding --save`,
		Args: cobra.MaximumNArgs(1),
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

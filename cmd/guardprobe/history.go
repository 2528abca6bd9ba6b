package main

import (
	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func (a *app) history() *cobra.Command {
	var opts probe.HistoryOptions
	cmd := a.measuring(&cobra.Command{
		Use:   "history [RANGE]",
		Short: "Find the past bugs that could come back unnoticed",
		Long: `Find the past bugs that could come back unnoticed.

Each commit whose message calls it a fix is undone on today's code. Without RANGE these are the latest 30 that
still apply.`,
		Example: `  guardprobe history
  guardprobe history v1.0..HEAD --budget 10m
  guardprobe history --save                  # keep the proofs`,
		Args: takes(0, 1, "at most one range, such as v1.0..HEAD"),
	}, func(cmd *cobra.Command, args []string) (*report.Report, error) {
		opts.Options = a.Options
		if len(args) > 0 {
			opts.Range = args[0]
		}
		return probe.History(cmd.Context(), opts)
	})
	cmd.Flags().BoolVar(&opts.Save, "save", false, "add the proofs to the guard file")
	cmd.Flags().DurationVar(&opts.Budget, "budget", 0, "stop after `D`, such as 5m, and say what is left")
	return cmd
}

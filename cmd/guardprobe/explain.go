package main

import (
	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report/terminal"
)

func (a *app) explain() *cobra.Command {
	return &cobra.Command{
		Use:     "explain GUARD",
		Short:   "Show the evidence behind a verdict of the last run",
		Example: "  guardprobe explain TestDiscount\n  guardprobe explain -v ten-percent-discount",
		Args:    takes(1, 1, "the name of one test or guard"),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := probe.Explain(cmd.Context(), a.Options, args[0])
			if err != nil {
				return err
			}
			return terminal.Explain(a.stdout, r, a.look(a.stdout))
		},
	}
}

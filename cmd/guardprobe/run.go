package main

import (
	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func (a *app) run() *cobra.Command {
	var shard probe.Shard
	cmd := a.measuring(&cobra.Command{
		Use:   "run [NAME...]",
		Short: "Check that each guard in guardprobe.yaml catches its declared defects",
		Long: `Check that each guard in guardprobe.yaml catches its declared defects, on the working tree.

NAME is a guard's name, or the test that it names.`,
		Example: `  guardprobe run                         # every guard
  guardprobe run ten-percent-discount    # one of them
  guardprobe run --json report.json`,
	}, func(cmd *cobra.Command, names []string) (*report.Report, error) {
		return probe.Run(cmd.Context(), probe.RunOptions{Options: a.Options, Names: names, Shard: shard})
	})
	shardFlag(cmd, &shard)
	return cmd
}

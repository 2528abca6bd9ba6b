package main

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func (a *app) merge() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge REPORT.json...",
		Short: "Join the reports of all shards of one run",
		Long: `Join the reports of all shards of one run. It needs no checkout.

It keeps to the --baseline and --strict that the shards were given. It exits 2 on a shard that is
missing, doubled or interrupted, and on shards of different trees, commands, paths or counts.

A test's shard is a hash of its id, so it stays there as others come and go, with its subtests.
Shards are about even in number of tests, not in time, and an empty one exits 0.`,
		Example: "  guardprobe merge shard-*.json --sarif guardprobe.sarif",
		Args:    takes(1, math.MaxInt, "the JSON reports of all shards"),
		RunE: func(_ *cobra.Command, paths []string) (err error) {
			if err := a.checkOutputs(); err != nil {
				return err
			}
			shards := make([]*report.Report, len(paths))
			for i, path := range paths {
				shards[i], err = readReport(path)
				if err != nil {
					return err
				}
			}
			merged, err := probe.Merge(shards...)
			if err != nil {
				return err
			}
			return a.deliver(merged)
		},
	}
	a.outputFlags(cmd)
	return cmd
}

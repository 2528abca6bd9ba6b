package main

import (
	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func (a *app) merge() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "merge REPORT.json...",
		Short:   "Join the reports of all shards of one run",
		Example: "  guardprobe merge shard-*.json --sarif guardprobe.sarif",
		Args:    cobra.MinimumNArgs(1),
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

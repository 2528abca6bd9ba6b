package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
)

func (a *app) initialize() *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Write a first guardprobe.yaml, unless there is one",
		Example: "  guardprobe init",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := probe.Init(cmd.Context(), a.Options)
			if err == nil {
				fmt.Fprintf(a.stdout, "Wrote %s. Add a guard to it, then try `guardprobe run`.\n", path)
			}
			return err
		},
	}
}

package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report/terminal"
)

// oneLine keeps a title with a line break in it from passing for two ids.
var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func (a *app) list() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "Print the id of every test",
		Long: `Print the id of every test that the runners would run.

Where an id is asked for, an exact one wins, and otherwise any unique end is enough. A subtest may be
typed with its spaces. A computed title stands as its source, and the second Go test of one name is
NAME#01. In JavaScript, "outer > inner" names a subtest of node's, and "title > *" the tests of a
group that come from another file.`,
		Example: "  guardprobe list | grep Discount",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ids, err := probe.List(cmd.Context(), a.Options)
			for _, id := range ids {
				fmt.Fprintln(a.stdout, terminal.Plain(oneLine.Replace(id)))
			}
			return err
		},
	}
}

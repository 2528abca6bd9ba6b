package main

import (
	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func (a *app) audit() *cobra.Command {
	var opts probe.AuditOptions
	cmd := a.measuring(&cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Find the tests and assertions that cannot fail",
		Long: `Find the tests and assertions that cannot fail. It needs no set-up.

Each test runs under generated defects until each of its assertions has fired.
Every test gets an entry, or is counted in a note with the reason, such as a build tag.

--all leaves out calls of what is named like a logger, a metric or a tracer. It cannot be sharded,
since it needs every test to tell what none guards, so divide it by paths.
--budget is spent on verdicts before further assertions, and on very slow tests last.
--test also takes a subtest or a table row, and does not look for tests that never run.`,
		Example: `  guardprobe audit                        # the whole repository
  guardprobe audit internal/cart          # one folder, with all below it
  guardprobe audit --since main           # the tests that this branch touched
  guardprobe audit --all --budget 10m     # also the code that no test guards`,
	}, func(cmd *cobra.Command, paths []string) (*report.Report, error) {
		opts.Options, opts.Paths = a.Options, paths
		return probe.Audit(cmd.Context(), opts)
	})
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.Tests, "test", nil, "audit only the test with this `ID` (repeatable)")
	flags.StringVar(&opts.Since, "since", "", "audit only the tests touched since `REV`")
	flags.BoolVar(&opts.Plain, "plain", false, "build each defect on its own instead of switching it on (slow)")
	flags.BoolVar(&opts.All, "all", false, "run every defect, and report the code that no test guards")
	flags.BoolVar(&opts.Reuse, "reuse", false, "keep a test's last result while nothing that it depends on has changed")
	flags.DurationVar(&opts.Budget, "budget", 0, "stop trying defects after `D`, such as 5m")
	flags.StringArrayVar(&opts.AllowWrite, "allow-write", nil, "let tests write to `DIR` too (repeatable)")
	shardFlag(cmd, &opts.Shard)
	return cmd
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func (a *app) review() *cobra.Command {
	var opts probe.ReviewOptions
	cmd := a.measuring(&cobra.Command{
		Use:   "review [REV]",
		Short: "Check a change before merge, by the base's rules",
		Long: `Check a change before merge, by the base's rules.

It runs the base's tests on the new source, audits the new and edited tests, and reports expectations
that changed and tests that were removed, disabled or weakened.

Without REV the subject is the working tree if it has uncommitted changes to source, tests or the
guard file, and else HEAD. The target branch is read from GitHub, GitLab, Bitbucket, Azure, Jenkins
and Buildkite. A change to nothing but prose exits 0 at once. Five warnings are shown, and all with -v.

A folder for --acceptance must have the repository's layout. Runner settings and the guard file come
from the agreed tree. So do pyproject.toml, setup.cfg and package.json where it has them; otherwise
one that sets up a runner comes from the base.`,
		Example: `  guardprobe review                           # this branch, against the default branch
  guardprobe review --base HEAD~              # the last commit
  guardprobe review --approve 3fa94c1e77b0    # accept one finding
  guardprobe review --sandbox --acceptance origin/agreed --receipt r.json --sign-key key.pem`,
		Args: takes(0, 1, "at most one revision, and the other as --base"),
	}, func(cmd *cobra.Command, args []string) (*report.Report, error) {
		opts.Options = a.Options
		if len(args) > 0 {
			opts.Rev = args[0]
		}
		return probe.Review(cmd.Context(), opts)
	})
	flags := cmd.Flags()
	flags.StringVar(
		&opts.Base,
		"base",
		"",
		"compare with the merge base with `REV` (default: the CI's target branch, else the default branch)",
	)
	flags.StringVar(&opts.Acceptance, "acceptance", "", "also run the agreed tests of this `REV or DIR` on the new source")
	flags.StringSliceVar(&opts.Approve, "approve", nil, "accept the finding with this `ID` (repeatable)")
	flags.StringVar(&opts.Receipt, "receipt", "", "write an in-toto statement of the outcome to `FILE`")
	flags.StringVar(&opts.SignKey, "sign-key", "", "sign the receipt with the Ed25519 key in `FILE`")
	flags.StringArrayVar(
		&opts.AllowWrite,
		"allow-write",
		nil,
		"let tests write to `DIR` too under a generated defect (repeatable)",
	)
	flags.DurationVar(&opts.Budget, "budget", 0, "stop after `D`, such as 5m, and say what is left")
	return cmd
}

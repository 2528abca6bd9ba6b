package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/terminal"
)

func (a *app) verify() *cobra.Command {
	var opts probe.VerifyOptions
	cmd := &cobra.Command{
		Use:   "verify FILE --key PUB.pem [REV]",
		Short: "Check that a signed receipt shows a passing review of exactly this tree",
		Long: `Check that a signed receipt shows a passing review of exactly this tree, and exit 1 if it does not.

Without REV the tree is chosen as for review. An unsigned receipt is only a record, and is rejected.
It prints the base, the agreed tests, the findings that were excused, and whether it ran in the sandbox.`,
		Example: "  guardprobe verify receipt.json --key pub.pem\n  guardprobe verify receipt.json --key pub.pem --base origin/main --acceptance origin/agreed 4f2a9c1",
		Args:    takes(1, 2, "a receipt, and at most one revision"),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Dir, opts.Receipt = a.Dir, args[0]
			if len(args) > 1 {
				opts.Rev = args[1]
			}
			v, err := probe.Verify(cmd.Context(), opts)
			if err == nil {
				a.showVerification(v)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Key, "key", "", "the Ed25519 public key, in the PEM `FILE`")
	flags.StringVar(&opts.Base, "base", "", "require that its base is the merge base with `REV`")
	flags.StringVar(&opts.Acceptance, "acceptance", "", "require that it ran the agreed tests of this `REV or DIR`")
	cobra.CheckErr(cmd.MarkFlagRequired("key"))
	return cmd
}

func (a *app) showVerification(v probe.Verification) {
	if v.Base != nil {
		acceptance := "none"
		if v.Acceptance != nil {
			acceptance = cmp.Or(v.Acceptance.Commit, v.Acceptance.Tree)
		}
		fmt.Fprintf(
			a.stdout,
			"tree:       %s\nbase:       %s\nacceptance: %s\napprovals:  %s\nbaseline:   %s\nsandboxed:  %t\n",
			v.Subject.Tree,
			v.Base.Commit,
			acceptance,
			cmp.Or(strings.Join(v.Approvals, ", "), "none"),
			cmp.Or(strings.Join(v.Known, ", "), "none"),
			v.Sandboxed,
		)
	}
	if v.Problem != "" {
		a.exit = report.ExitFindings
		fmt.Fprintf(a.stdout, "The receipt does not hold: %s.\n", terminal.Plain(v.Problem))
		return
	}
	fmt.Fprintln(a.stdout, "The receipt holds.")
}

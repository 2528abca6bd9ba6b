package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func (a *app) try() *cobra.Command {
	var opts probe.TryOptions
	var gut, patch string
	cmd := a.measuring(&cobra.Command{
		Use:   "try",
		Short: "Check that some test catches a defect of your own",
		Example: `  guardprobe try --file price.go --find '*90' --replace '*80'
  guardprobe try --gut price.go:FinalPrice --test TestDiscount --save
  guardprobe try --patch bug.diff`,
		Args: cobra.NoArgs,
	}, func(cmd *cobra.Command, _ []string) (r *report.Report, err error) {
		opts.Options = a.Options
		if !namesOneDefect(cmd) {
			return nil, errors.New("give exactly one defect: --file with --find and --replace, or --gut, or --patch")
		}
		if at := strings.LastIndexByte(gut, ':'); at > 0 && at < len(gut)-1 {
			opts.File, opts.Gut = gut[:at], gut[at+1:]
		} else if gut != "" {
			return nil, errors.New("give --gut as FILE:FUNC, such as price.go:FinalPrice")
		}
		if patch == "-" {
			opts.Patch, err = io.ReadAll(cmd.InOrStdin())
		} else if patch != "" {
			opts.Patch, err = os.ReadFile(patch)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the patch (%w); write one with `git diff`", err)
		}
		return probe.Try(cmd.Context(), opts)
	})
	flags := cmd.Flags()
	flags.StringVar(&opts.File, "file", "", "edit `FILE`, with --find and --replace")
	flags.StringVar(&opts.Find, "find", "", "the `TEXT` to replace, which must occur once")
	flags.StringVar(&opts.Replace, "replace", "", "the `TEXT` to put in its place")
	flags.StringVar(&gut, "gut", "", "make the function `FILE:FUNC` return zero values")
	flags.StringVar(&patch, "patch", "", "apply the diff in `FILE` (- is standard input)")
	flags.StringArrayVar(&opts.Tests, "test", nil, "try the test with this `ID` instead of those that reach it (repeatable)")
	flags.BoolVar(&opts.Save, "save", false, "add the proof to the guard file")
	return cmd
}

func namesOneDefect(cmd *cobra.Command) bool {
	given := slices.DeleteFunc([]string{"file", "find", "replace", "gut", "patch"}, func(flag string) bool {
		return !cmd.Flags().Changed(flag)
	})
	return slices.Contains([]string{"file find replace", "gut", "patch"}, strings.Join(given, " "))
}

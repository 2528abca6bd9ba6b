package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// measuring gives a command the flags and the output of those that run tests.
func (a *app) measuring(
	cmd *cobra.Command,
	measure func(cmd *cobra.Command, args []string) (*report.Report, error),
) *cobra.Command {
	flags := cmd.Flags()
	flags.IntVar(&a.Jobs, "jobs", 0, "work in `N` copies at once (default: one for each core)")
	flags.DurationVar(
		&a.Timeout,
		"timeout",
		0,
		"end each run of a guard after `D`, such as 30s (default: scaled from its clean run)",
	)
	flags.Var((*size)(&a.Memory), "memory", "end a run that takes more than `SIZE`, such as 500MB (default 4GiB)")
	flags.IntVar(&a.Repeat, "repeat", 0, "run each guard `N` times under each defect (default 5, or fewer if it is slow)")
	flags.BoolVar(&a.Strict, "strict", false, "exit 1 on warnings too")
	flags.StringSliceVar(&a.FailOn, "fail-on", nil, "make errors of the warnings of `KIND,...`, such as weak-test")
	baseline := flags.String("baseline", "", "do not fail on the findings that the JSON report `FILE` has")
	a.outputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("repeat") && a.Repeat < 1 || flags.Changed("jobs") && a.Jobs < 1 {
			return errors.New("--repeat and --jobs take a number from 1 up")
		}
		if err := a.checkOutputs(); err != nil {
			return err
		}
		if *baseline != "" {
			var err error
			a.Baseline, err = readReport(*baseline)
			if err != nil {
				return err
			}
		}
		stopProgress := a.showProgress()
		r, err := measure(cmd, args)
		stopProgress()
		if r == nil {
			return err
		}
		return a.deliver(r)
	}
	return cmd
}

func readReport(path string) (*report.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the report (%w); write one with --json", err)
	}
	defer file.Close()
	r, err := report.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func shardFlag(cmd *cobra.Command, shard *probe.Shard) {
	cmd.Flags().Func("shard", "take only share `I/N` of the guards, from 1/N to N/N", func(text string) error {
		index, count, _ := strings.Cut(text, "/")
		shard.Index, _ = strconv.Atoi(index)
		shard.Count, _ = strconv.Atoi(count)
		if shard.Index < 1 || shard.Index > shard.Count {
			return errors.New("give it as I/N with I from 1 to N, such as 2/4")
		}
		return nil
	})
}

// A size is a flag that takes a number of bytes with a unit.
type size int64

func (s *size) Type() string { return "size" }

func (s *size) String() string {
	if *s == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*s))
}

func (s *size) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < 1<<20 || n > 1<<60 {
		return errors.New("give a size of at least 2MB with its unit, such as 500MB or 2GiB")
	}
	*s = size(n)
	return nil
}

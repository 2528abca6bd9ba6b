// Guardprobe proves that tests can fail. Run guardprobe --help for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/terminal"
)

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50) // An audit holds a whole module's types, and the tests need the memory too.
	}
	// A small heap would be collected hundreds of times. These bytes count for it, and take no real memory.
	ballast := make([]byte, 48<<20)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second interrupt ends the program at once. One right after the first is the same: timeout and npm each pass a
	// signal on to a program that has got it already.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second/2, stop) })
	code := execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

// An app is one invocation: its flags, its streams and its exit code.
type app struct {
	probe.Options
	stdout, stderr io.Writer
	verbose        bool
	outputs        []*output
	exit           int
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr}
	root := a.root()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case errors.Is(err, context.Canceled) || ctx.Err() != nil:
		return report.ExitInterrupted
	case err != nil:
		fmt.Fprintln(stderr, "guardprobe:", terminal.Plain(err.Error()))
		return report.ExitCannotRun
	}
	return a.exit
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "guardprobe",
		Short: "Prove that tests can fail",
		Long: `guardprobe breaks the code in a scratch copy, expects the test to go red,
restores the code and expects green. Your checkout is only read.

Exit codes: 0 verified, 1 a finding, 2 could not run, 3 not verified, 130 interrupted.

fix, review, verify, audit --since and a revert: defect need git. A relative --config starts at -C,
and any other relative file at the current folder. GUARDPROBE_CACHE moves the cache, and NO_COLOR
turns colour off.

Without --timeout, a clean run may take 10 minutes. Later runs get ten times the clean one plus
20 seconds, a command 2 minutes more, and a run under a generated defect less.`,
		Example: `  guardprobe fix              # do the tests of my change fail without it?
  guardprobe audit            # which tests and assertions cannot fail?
  guardprobe review           # before merge: did the change redefine success?
  guardprobe history          # which past bugs could come back unnoticed?
  guardprobe run              # repeat the proofs in guardprobe.yaml
  guardprobe explain TestAdd  # the evidence behind a verdict`,
		Version:       probe.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringVarP(&a.Dir, "dir", "C", "", "work in `DIR`, any folder of the repository")
	flags.StringVar(&a.Config, "config", "", "read the guard file from `FILE`")
	flags.BoolVar(
		&a.Sandbox,
		"sandbox",
		false,
		"run the project's code under bubblewrap: no secrets, no network, no writes outside its copy",
	)
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "list every guard, and show diffs and output in full")
	root.AddCommand(
		a.run(),
		a.fix(),
		a.audit(),
		a.review(),
		a.try(),
		a.history(),
		a.mcp(),
		a.merge(),
		a.verify(),
		a.list(),
		a.explain(),
		a.initialize(),
		a.clean(),
	)
	a.addCompletions(root)
	return root
}

// takes checks the number of a command's arguments, and says what they are if it is wrong.
func takes(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s; see `%s --help`", cmd.Name(), what, cmd.CommandPath())
		}
		return nil
	}
}

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/github"
	"github.com/guardprobe/guardprobe/report/html"
	"github.com/guardprobe/guardprobe/report/junit"
	"github.com/guardprobe/guardprobe/report/markdown"
	"github.com/guardprobe/guardprobe/report/sarif"
	"github.com/guardprobe/guardprobe/report/stryker"
	"github.com/guardprobe/guardprobe/report/terminal"
)

// A format is one way to write a report, and the flag that asks for it.
type format struct {
	flag, what string
	write      func(io.Writer, *report.Report) error
	sources    bool // It shows the text of the project's files.
}

var formats = []format{
	{"json", "the JSON report", writeJSON, false},
	{"html", "a self-contained HTML page", html.Write, true},
	{"markdown", "Markdown for a comment or job summary", markdown.Write, false},
	{"sarif", "SARIF for code scanning", sarif.Write, false},
	{"junit", "JUnit XML", junit.Write, false},
	{"annotations", "GitHub Actions annotations", github.Write, false},
	{"stryker", "a Stryker mutation report", stryker.Write, true},
}

// writeJSON leaves out the text of files that another format asked for. A shard keeps it, for merge to show.
func writeJSON(w io.Writer, r *report.Report) error {
	lean := *r
	if r.Shard == nil {
		lean.Sources = nil
	}
	return lean.Write(w)
}

// An output is a format and where the user wants it. The path "-" is standard output.
type output struct {
	format
	path string
}

func (a *app) outputFlags(cmd *cobra.Command) {
	for _, f := range formats {
		o := &output{format: f}
		cmd.Flags().StringVar(&o.path, f.flag, "", "write "+f.what+" to `FILE` (- is standard output)")
		a.outputs = append(a.outputs, o)
	}
}

// checkOutputs refuses before the work starts what would fail after it, and asks for what the formats need.
func (a *app) checkOutputs() error {
	taken := map[string]string{}
	for _, o := range a.outputs {
		if o.path == "" {
			continue
		}
		target := o.path
		if target != "-" {
			target, _ = filepath.Abs(o.path)
		}
		if other, ok := taken[target]; ok {
			return fmt.Errorf("--%s and --%s both write to %q; give each a file of its own", other, o.flag, o.path)
		}
		taken[target], a.Sources = o.flag, a.Sources || o.sources
		if o.path == "-" {
			continue
		}
		if strings.HasPrefix(o.path, "-") {
			return fmt.Errorf(
				"--%s needs a file, and %s looks like a flag; name a file, or - for standard output",
				o.flag,
				o.path,
			)
		}
		if info, err := os.Stat(o.path); err == nil && info.IsDir() {
			return fmt.Errorf("--%s %s is a folder; name a file", o.flag, o.path)
		}
		if _, err := os.Stat(filepath.Dir(o.path)); err != nil {
			return fmt.Errorf("--%s %s: there is no folder %s; make it first", o.flag, o.path, filepath.Dir(o.path))
		}
	}
	return nil
}

// deliver writes the report in every format that was asked for. When one takes standard output, the summary
// for people moves to standard error.
func (a *app) deliver(r *report.Report) error {
	a.exit = r.Exit
	summary := a.stdout
	var errs []error
	for _, o := range a.outputs {
		switch o.path {
		case "":
		case "-":
			summary, errs = a.stderr, append(errs, o.write(a.stdout, r))
		default:
			var data bytes.Buffer
			if err := errors.Join(o.write(&data, r), os.WriteFile(o.path, data.Bytes(), 0o644)); err != nil {
				errs = append(errs, fmt.Errorf("cannot write %s (%w); check the folder's permissions and free space", o.what, err))
			}
		}
	}
	return errors.Join(append(errs, terminal.Write(summary, r, a.look(summary)))...)
}

func (a *app) look(w io.Writer) terminal.Options {
	return terminal.Options{Color: isTerminal(w) && os.Getenv("NO_COLOR") == "", Verbose: a.verbose}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

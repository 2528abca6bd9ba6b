package junit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// The shell's exit codes for a program that could not start.
const cannotExecute, notFound = 126, 127

// missingName matches how the JVM, .NET, Ruby, PHP, Elixir, Perl and shells say at run time that a name does not exist.
var missingName = regexp.MustCompile(`NoSuch(Method|Field)(Error|Exception)|NoClassDefFoundError|` +
	`ClassNotFoundException|Unresolved compilation|Missing(Method|Field|Property)Exception|TypeLoadException|` +
	`uninitialized constant|undefined (local variable or )?method|cannot load such file|Call to undefined|` +
	`Class \S+ not found|UndefinedFunctionError|Undefined subroutine|: (command )?not found`)

// Run runs the command for one test, which is a group by itself. What else the command runs is its own affair.
func (l *language) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	test := req.Tests[0]
	if test.Name == "" {
		return req.Each(model.Absent, ""), nil
	}
	if file := l.rewritten(c.Defect, test); file != "" {
		why := "The defect changes " + file + ", which defines a test of this name, so a failure would prove nothing."
		return req.Each(model.Absent, why), nil
	}
	events, err := l.run(ctx, c, req, test)
	if err != nil {
		err = fmt.Errorf("running %s: %w", test.ID(), err)
	}
	return events, err
}

func (l *language) run(ctx context.Context, c *lang.Copy, req lang.Request, test model.Test) (model.Events, error) {
	dir, err := os.MkdirTemp(c.Temp, "junit-")
	if err != nil {
		return model.Events{}, err
	}
	defer os.RemoveAll(dir)
	created, err := os.Stat(dir) // The reports are dated by the file system's clock, so the start is too.
	if err != nil {
		return model.Events{}, err
	}
	place, file := filepath.Join(dir, "junit.xml"), test.File
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	command := req.Command(c, ".", "sh", "-c", script(l.command(test.File)))
	command.Env = append(command.Env,
		placeholders["{test}"]+"="+test.Name,
		placeholders["{file}"]+"="+file,
		placeholders["{junit}"]+"="+place)
	exit, err := c.Run(ctx, command)
	if err != nil {
		return model.Events{}, err
	}
	records, unread := readReports(place, created.ModTime())
	if errors.Is(unread, errNoReport) && len(c.Defect) == 0 && (exit.Code == cannotExecute || exit.Code == notFound) {
		return model.Events{}, fmt.Errorf("the command under `runners:` could not start; "+
			"install its program, or correct it:\n%s", strings.TrimSpace(exit.Output))
	}
	return l.events(test, records, unread, exit), nil
}

// events takes the cases from the test's own records. The exit only explains why there are none.
func (l *language) events(test model.Test, records []record, unread error, exit scratch.Exit) model.Events {
	only := func(state model.State, output string) model.Events {
		return model.Events{
			Exit:  exit,
			Cases: []model.Case{{Test: test.Name, State: state, Output: strings.TrimSpace(output)}},
		}
	}
	records = lastTries(records, exit.Code == 0)
	own := l.own(test, records)
	switch {
	case unread == nil && len(own) > 0 && oneTest(own):
		return recorded(test, own, records, exit)
	case exit.TimedOut, exit.OutOfMemory:
		return only(model.CutOff,
			exit.Output+"\nThe command ran out of time or memory, and no record shows that the test had started.")
	case unread != nil && !errors.Is(unread, errNoReport):
		return only(model.CutOff, fmt.Sprintf("%s\nThe report can't be read: %v.", exit.Output, unread))
	case len(own) > 0:
		return only(model.Absent, "The name is ambiguous. The report has: "+names(own, test.Name)+".")
	case len(records) > 0:
		return only(model.Absent,
			"The report has no test of this name in this file. The nearest are: "+names(records, test.Name)+".")
	case unread != nil && exit.Code != 0:
		return only(model.Unloadable, exit.Output)
	}
	return only(model.Absent, exit.Output+"\nThe command wrote no new test record to {junit}.")
}

func recorded(test model.Test, own, all []record, exit scratch.Exit) model.Events {
	events := model.Events{Exit: exit, Finished: true}
	for _, r := range own {
		c := model.Case{Test: test.Name, State: r.state(), Output: r.output()}
		if len(own) > 1 {
			c.Row = r.Name
		}
		c.Missing = missingName.FindAllString(c.Output, 1)
		if r.red() && exit.Code == 0 {
			c.Output += "\nThe command under `runners:` must end with the exit code of the test runner."
		}
		events.Cases = append(events.Cases, c)
	}
	if slices.ContainsFunc(all, record.red) {
		events.Cases = append(events.Cases, model.Case{State: model.Failed})
	} else if exit.Code != 0 {
		// The report does not explain the failure, so it may be a copy of one from before a build error.
		events.Finished, events.Fresh = false, report.Broken
		events.Cases[0].Output = exit.Output
	}
	return events
}

// own returns the records that the test's name means. One that belongs to another file must be named with its class.
func (l *language) own(test model.Test, records []record) []record {
	return slices.DeleteFunc(slices.Clone(records), func(r record) bool {
		ok, qualified := r.answers(test.Name)
		return !ok || !qualified && l.elsewhere(r, test.File)
	})
}

func names(records []record, near string) string {
	all := make([]string, len(records))
	for i, r := range records {
		all[i] = r.String()
	}
	return strings.Join(inject.Nearest(all, near), ", ")
}

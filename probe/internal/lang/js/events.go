package js

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

var (
	stackFrame  = regexp.MustCompile(`(?m)^\s*at (?:.*? \()?(?:async )?(?:file://)?(.+?):(\d+):\d+\)?$`)
	runnerFrame = regexp.MustCompile(`(?m)^[ \t]*at (.*(/node_modules/|node:).*|[^:\n]+)\n`)
	hookFrame   = regexp.MustCompile(`\bat (async )?(_callCircusHook|callSuiteHook|callFixtureCleanup)\b`)

	// missing matches the ways in which the engines and runners say that a name is not there. The groups hold it.
	missing = regexp.MustCompile(`(\S+(?: \S+\))?) is not (?:a function|a constructor|defined|iterable)|` +
		`(?:Cannot find (?:module|package|name)|Failed to (?:resolve import|load url)|Can't find variable:) (\S+)|` +
		`(?:Could not (?:resolve|locate module):?|[Ee]xport named|Named export|exported member(?: named)?) (\S+)|` +
		`(?:[Pp]roperty|spy on the) (\S+) (?:does not exist|is not defined|property)|` +
		`\(evaluating '(.*)'\)|Error: (\S+) does not exist`)
)

// events gives each record of a report to the requested test that declared it. The file's tests must have been read.
func (l *language) events(c *lang.Copy, req lang.Request, t transcript) model.Events {
	path := req.Tests[0].File
	file, root := l.index.File(path), lang.RealPath(c.Root)
	// Every runner keys its caches by content.
	events := model.Events{Exit: t.exit, Finished: t.finished, Fresh: report.Held}
	if strings.Contains(t.loadError, ".only is disabled in CI") {
		events.Cases = req.Each(model.Skipped, t.loadError).Cases
	} else {
		events.Unbuilt, events.Missing = t.loadError, lang.Names(missing, t.loadError)
	}
	if t.failedElsewhere {
		events.Cases = append(events.Cases, model.Case{State: model.Failed})
	}
	for _, r := range t.records {
		ended := model.Case{State: r.state, Output: withoutRunnerFrames(r.output), Missing: lang.Names(missing, r.output)}
		frames := framesIn(r.output, root)
		if len(frames) > 0 {
			ended.At = frames[0]
		}
		inHook := func(frame model.Place) bool { return frame.File == path && file.InHook(frame.Line) }
		if r.state == model.Crashed && (hookFrame.MatchString(r.output) || slices.ContainsFunc(frames, inHook)) {
			ended.State = model.Unprepared
		}
		events.Cases = append(events.Cases, file.Cases(ended, r.titles, r.line, req.Tests)...)
	}
	if !t.finished && t.loadError == "" {
		events.Cases = append(events.Cases, unfinished(req, events.Cases)...)
	}
	return events
}

// unfinished returns the cases that the death of the process adds. It counts against a test only if no other ran.
func unfinished(req lang.Request, reported []model.Case) []model.Case {
	ended := slices.ContainsFunc(reported, func(c model.Case) bool { return c.Test != "" && c.State != model.Skipped })
	if isAlone(req) && !ended {
		return req.Each(model.Running, "").Cases
	}
	return req.Each(model.CutOff, "").Cases
}

func isAlone(req lang.Request) bool { return len(req.Tests) == 1 && req.Company < model.Group }

// framesIn returns the places in the copy's own files that a stack trace names, innermost first.
func framesIn(output, root string) []model.Place {
	return lang.Places(stackFrame, output, func(name string) (string, bool) {
		file, inside := strings.CutPrefix(name, root+"/")
		return file, inside && !lang.InFolder(file, "node_modules")
	})
}

// withoutRunnerFrames keeps the part of a stack trace that lies in the project.
func withoutRunnerFrames(message string) string {
	return strings.TrimPrefix(runnerFrame.ReplaceAllString(strings.TrimSuffix(message, "\n")+"\n", ""), "\n")
}

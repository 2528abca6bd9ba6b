package js

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/titled"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

var (
	stackFrame  = regexp.MustCompile(`(?m)^\s*at (?:.*? \()?(?:async )?(?:file://)?(.+?):(\d+):\d+\)?$`)
	runnerFrame = regexp.MustCompile(`(?m)^[ \t]*at (.*(/node_modules/|node:).*|[^:\n]+)\n`)
	ofHook      = regexp.MustCompile(`\bat (async )?(_callCircusHook|callSuiteHook|callFixtureCleanup)\b|` +
		`Hook timed out in|ms for a hook|hook timed out for this test`)

	// missing matches the ways in which the engines and runners say that a name is not there. The groups hold it.
	missing = regexp.MustCompile(`(\S+(?: \S+\))?) is not (?:a function|a constructor|defined|iterable)|` +
		`(?:Cannot find (?:module|package|name)|Failed to (?:resolve import|load url)|Can't find variable:) (\S+)|` +
		`(?:Could not (?:resolve|locate module):?|[Ee]xport named|Named export|exported member(?: named)?) (\S+)|` +
		`(?:[Pp]roperty|spy on the) (\S+) (?:does not exist|is not defined|property)|` +
		`(?:non-existent (?:own )?|wrap undefined )property (\S+)|` +
		`\(evaluating '(.*)'\)|Error: (\S+) does not exist`)
	// ofNothing matches how node says that the owner of a member is not there. It names only the member.
	ofNothing = regexp.MustCompile(`TypeError: Cannot (?:read|set) properties of undefined \(\w+ing '(\w+)'\)`)
)

// events gives each record of a report to the requested test that declared it. The file's tests must have been read.
func (l *language) events(c *lang.Copy, req lang.Request, t transcript) model.Events {
	path := req.Tests[0].File
	file, root := l.index.File(path), lang.RealPath(c.Root)
	// Every runner keys its caches by content.
	events := model.Events{Exit: t.exit, Finished: t.finished, Fresh: report.Held}
	events.Exit.Output = model.Uncoloured(t.exit.Output)
	if strings.Contains(t.loadError, ".only is disabled in CI") {
		events.Cases = req.Each(model.Skipped, t.loadError).Cases
	} else {
		events.Unbuilt, events.Missing = t.loadError, lang.Names(missing, t.loadError)
	}
	if t.failedElsewhere {
		events.Cases = append(events.Cases, model.Case{State: model.Failed})
	}
	for _, r := range t.records {
		ended := model.Case{State: r.state, Output: readable(r.output), Missing: lang.Names(missing, r.output)}
		for _, member := range lang.Names(ofNothing, r.output) {
			ended.Missing = append(ended.Missing, model.OwnerOf+member)
		}
		frames := framesIn(r.output, root)
		if len(frames) > 0 {
			ended.At = frames[0]
		}
		inHook := func(frame model.Place) bool { return frame.File == path && file.InHook(frame.Line) }
		brokeOff := r.state == model.Crashed || r.state == model.Late
		if brokeOff && (ofHook.MatchString(r.output) || slices.ContainsFunc(frames, inHook)) {
			ended.State = model.Unprepared
		}
		events.Cases = append(events.Cases, file.Cases(ended, r.titles, r.line, req.Tests)...)
	}
	if !t.finished && t.loadError == "" {
		events.Cases = append(events.Cases, req.Unfinished(events.Cases)...)
	}
	if isBaseline := req.Usual == 0; isBaseline {
		events.Unlisted = unlisted(file, t)
	}
	return events
}

// unlisted returns the tests that a runner has in a file, and that reading it has not shown.
func unlisted(file *titled.File, t transcript) (names []string) {
	all := slices.Clone(t.unchosen)
	for _, r := range t.records {
		all = append(all, r.titles)
	}
	for _, titles := range all {
		if name, lacks := file.Lacks(titles); lacks && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// framesIn returns the places in the copy's own files that a stack trace names, innermost first.
func framesIn(output, root string) []model.Place {
	return lang.Places(stackFrame, output, func(name string) (string, bool) {
		file, inside := strings.CutPrefix(name, root+"/")
		return file, inside && !lang.InFolder(file, "node_modules")
	})
}

// readable keeps the part of a stack trace that lies in the project, and calls vitest's time-out by its name.
func readable(message string) string {
	message = strings.ReplaceAll(message, "STACK_TRACE_ERROR", "timed out")
	return strings.TrimPrefix(runnerFrame.ReplaceAllString(strings.TrimSuffix(message, "\n")+"\n", ""), "\n")
}

package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/guardprobe/guardprobe/report"
)

func reportPath(ts *testscript.TestScript) string {
	return filepath.Join(ts.Getenv("WORK"), "report.json")
}

func lastReport(ts *testscript.TestScript) *report.Report {
	r, err := report.Read(strings.NewReader(ts.ReadFile(reportPath(ts))))
	ts.Check(err)
	return r
}

// checkReport checks what holds for every report.
func checkReport(ts *testscript.TestScript, exit int) {
	r := lastReport(ts)
	if r.Exit != exit {
		ts.Fatalf("the report says exit %d, and the process exited %d", r.Exit, exit)
	}
	for _, g := range r.Guards {
		if g.Verdict == report.Proven && len(witnesses(g)) == 0 {
			ts.Fatalf("%s is proven without a witness", g.ID)
		}
	}
}

// witnesses returns the diffs of the trials that were green, red and green again.
func witnesses(g report.Guard) (diffs []string) {
	for _, t := range g.Trials {
		c := t.Controls
		if t.Result.Red() && t.Defect.Diff != "" && c.Baseline == report.Held && c.Landed == report.Held && c.Restored == report.Held {
			diffs = append(diffs, t.Defect.Diff)
		}
	}
	return diffs
}

// guardsCalled finds guards by declared name, else by id with or without the file.
func guardsCalled(r *report.Report, name string) []report.Guard {
	if i := slices.IndexFunc(r.Guards, func(g report.Guard) bool { return g.Name == name }); i >= 0 {
		return r.Guards[i : i+1]
	}
	return slices.DeleteFunc(slices.Clone(r.Guards), func(g report.Guard) bool { return !idIs(g.ID, name) })
}

func idIs(id, name string) bool { return id == name || strings.HasSuffix(id, "::"+name) }

func onlyGuardCalled(ts *testscript.TestScript, name string) report.Guard {
	guards := guardsCalled(lastReport(ts), name)
	if len(guards) != 1 {
		ts.Fatalf("the report has %d guards called %s", len(guards), name)
	}
	return guards[0]
}

// cmdGuard is "guard NAME VERDICT [REASON]", where no reason means none, and "! guard NAME".
func cmdGuard(ts *testscript.TestScript, negated bool, args []string) {
	switch {
	case negated && len(args) == 1:
		if len(guardsCalled(lastReport(ts), args[0])) > 0 {
			ts.Fatalf("unexpected guard %s", args[0])
		}
	case !negated && len(args) > 1:
		g := onlyGuardCalled(ts, args[0])
		if got, want := strings.TrimSpace(fmt.Sprint(g.Verdict, " ", g.Reason)), strings.Join(args[1:], " "); got != want {
			ts.Fatalf("%s is %s, want %s", args[0], got, want)
		}
	default:
		ts.Fatalf("usage: guard NAME VERDICT [REASON], or ! guard NAME")
	}
}

// cmdFinding is "[!] finding KIND [WHERE]". KIND may be a level. WHERE is a guard's id, FILE or FILE:LINE.
// It sets $FINDING to the finding's id.
func cmdFinding(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) < 1 || len(args) > 2 {
		ts.Fatalf("usage: [!] finding KIND [WHERE]")
	}
	findings := lastReport(ts).Findings
	i := slices.IndexFunc(findings, func(f report.Finding) bool {
		return (string(f.Kind) == args[0] || string(f.Level) == args[0]) &&
			(len(args) == 1 || idIs(f.Guard, args[1]) || f.File == args[1] || fmt.Sprint(f.File, ":", f.Line) == args[1])
	})
	switch {
	case negated && i >= 0:
		ts.Fatalf("unexpected finding: %s", findings[i].Message)
	case !negated && i < 0:
		ts.Fatalf("no such finding among %d", len(findings))
	case !negated:
		ts.Setenv("FINDING", findings[i].ID)
	}
}

// cmdReport is "report PATH VALUE". The path's keys and indexes are joined by dots, and "len" is a list's length.
func cmdReport(ts *testscript.TestScript, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: report PATH VALUE")
	}
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(reportPath(ts))), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		object, _ := value.(map[string]any)
		list, isList := value.([]any)
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		} else if isList && key == "len" {
			value = len(list)
		} else {
			value = object[key]
		}
		if value == nil {
			ts.Fatalf("the report has no %s", args[0])
		}
	}
	if got := fmt.Sprint(value); got != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}

// cmdReplay is "replay NAME COMMAND...". The command must pass, and must fail under each of the guard's witnesses.
func cmdReplay(ts *testscript.TestScript, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: replay NAME COMMAND...")
	}
	diffs, patch := witnesses(onlyGuardCalled(ts, args[0])), filepath.Join(ts.Getenv("WORK"), "witness.patch")
	if len(diffs) == 0 {
		ts.Fatalf("%s has no witness", args[0])
	}
	ts.Check(ts.Exec(args[1], args[2:]...))
	for _, diff := range diffs {
		ts.Check(writeWithFolders(patch, []byte(diff)))
		ts.Check(ts.Exec("git", "-C", ts.Getenv("REPO"), "apply", patch))
		if ts.Exec(args[1], args[2:]...) == nil || strings.Contains(ts.ReadFile("stdout"), "[build failed]") {
			ts.Fatalf("the witness does not turn the command red:\n%s", diff)
		}
		ts.Check(ts.Exec("git", "-C", ts.Getenv("REPO"), "apply", "-R", patch))
	}
}

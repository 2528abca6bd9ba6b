package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const modulePath = "github.com/guardprobe/guardprobe/"

// mayImport is the rule of docs/architecture.md. Paths start at the module's root.
func mayImport(from, to string) bool {
	top := func(path string) string { first, _, _ := strings.Cut(path, "/"); return first }
	switch {
	case from == "report" || from == "inject":
		return false
	case from == "scratch":
		return strings.HasPrefix(to, "scratch/internal/")
	case strings.HasPrefix(from, "scratch/"):
		return strings.HasPrefix(to, "scratch/")
	case top(from) == "report" || top(from) == "inject":
		return top(to) == top(from)
	case from == "controls":
		return to == "report"
	case strings.HasPrefix(from, "probe/internal/lang/") && top(to) == "probe":
		return within(to, "model", "lang", "guardfile")
	case within(from, "judge", "search") && top(to) == "probe":
		return within(to, "model", "rule", "judge")
	case top(from) == "probe":
		return to != "probe" && top(to) != "cmd" && !strings.HasPrefix(to, "report/")
	}
	return top(from) == "cmd"
}

// within reports whether a package is, or is below, one of some packages of the engine.
func within(path string, packages ...string) bool {
	return slices.ContainsFunc(packages, func(name string) bool { return strings.HasPrefix(path+"/", "probe/internal/"+name+"/") })
}

func TestImportsFlowOneWay(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		for _, imported := range words[1:] {
			if to, ours := strings.CutPrefix(imported, modulePath); ours {
				checked++
				if !mayImport(strings.TrimPrefix(words[0], modulePath), to) {
					t.Errorf("%s must not import %s", words[0], imported)
				}
			}
		}
	}
	if checked == 0 {
		t.Errorf("go list showed no import within the module:\n%s", out)
	}
}

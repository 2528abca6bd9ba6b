package guardfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// formatVersion is the newest version of the file that this package reads.
const formatVersion = 1

// fileFields lists the top-level keys. A new setting is one more line here.
func fileFields(f *File) fields {
	return fields{
		"version": version,
		"guards":  listOf(&f.Guards, guard),
		"build":   word(&f.Build),
		"gate":    word(&f.Gate),
		"tests":   listOf(&f.Tests, glob),
		"copy":    listOf(&f.Copy, glob),
		"waive":   listOf(&f.Waive, waiver),
		"fail-on": listOf(&f.FailOn, warningKind),
		"go":      object(fields{"tags": listOf(&f.Go.Tags, word), "flags": listOf(&f.Go.Flags, word)}),
		"python":  object(fields{"interpreter": word(&f.Python.Interpreter)}),
		"js":      object(fields{"runner": oneOf(&f.JS.Runner, "bun", "jest", "mocha", "node", "vitest")}),
		"runners": listOf(&f.Runners, otherRunner),
	}
}

func oneOf(into *string, choices ...string) reader {
	return func(key string, n *node) error {
		if err := word(into)(key, n); err != nil || slices.Contains(choices, *into) {
			return err
		}
		return n.errorf("%s cannot be %.100q; write one of: %s", key, *into, strings.Join(choices, ", "))
	}
}

func warningKind(into *string) reader { return oneOf(into, model.FailOnChoices()...) }

func otherRunner(r *Runner) reader {
	return func(_ string, n *node) error {
		err := object(fields{"files": listOf(&r.Files, glob), "command": word(&r.Command)}, "files", "command")("a runner", n)
		if err == nil && (!strings.Contains(r.Command, "{test}") || !strings.Contains(r.Command, "{junit}")) {
			return n.errorf("the command needs both {test}, for the test's name, and {junit}, for where it writes its JUnit XML")
		}
		return err
	}
}

func readFile(root *node, f *File) error {
	// The version comes first, as a newer file has keys that are unknown here.
	if n := root.get("version"); n != nil {
		if err := version("version", n); err != nil {
			return err
		}
	}
	if err := object(fileFields(f))("the guard file", root); err != nil {
		return err
	}
	lines := map[string]int{}
	for i, g := range f.Guards {
		if first, ok := lines[g.Name]; ok {
			return root.get("guards").items[i].errorf(
				"the guard on line %d is also named %q; give each a name of its own",
				first,
				g.Name,
			)
		}
		lines[g.Name] = g.Line
	}
	return nil
}

func version(_ string, n *node) error {
	switch v, err := strconv.ParseFloat(n.text, 64); {
	case err == nil && v > formatVersion:
		return n.errorf(
			"the file has version %s, and this guardprobe reads version %d; upgrade guardprobe",
			n.text,
			formatVersion,
		)
	case v != formatVersion:
		return n.errorf("%q is not a version of the guard file; write version: %d", n.text, formatVersion)
	}
	return nil
}

func guard(g *Guard) reader {
	return func(_ string, n *node) error {
		g.Line = n.line
		err := object(fields{
			"name":    word(&g.Name),
			"test":    word(&g.Test),
			"run":     word(&g.Run),
			"expect":  pattern(&g.Expect),
			"env":     environment(&g.Env),
			"repeat":  count(&g.Repeat),
			"defects": listOf(&g.Defects, defect),
		})("a guard", n)
		switch {
		case err != nil:
			return err
		case g.Test != "" && g.Run != "":
			return n.errorf("the guard has both test and run; keep one, or make two guards")
		case g.Test == "" && g.Run == "":
			return n.errorf("the guard has neither test nor run; add test: with a test's id, or run: with a command")
		case g.Name == "" && g.Test == "":
			return n.errorf("a guard with run needs a name; add name:")
		case len(g.Defects) == 0:
			return n.errorf("the guard has no defects; under defects:, list at least one change that it must catch")
		case g.Name == "":
			g.Name = g.Test
		}
		return nil
	}
}

func defect(d *Defect) reader {
	return func(_ string, n *node) error {
		file := filePath(&d.File)
		kinds := fields{
			"edit": object(
				fields{"file": file, "find": someText(&d.Find), "replace": typedText(&d.Replace)},
				"file",
				"find",
				"replace",
			),
			"append":  object(fields{"file": file, "text": someText(&d.Text)}, "file", "text"),
			"create":  object(fields{"file": file, "text": typedText(&d.Text)}, "file", "text"),
			"gut":     object(fields{"file": file, "func": word(&d.Func)}, "file", "func"),
			"revert":  revision(&d.Rev),
			"patch":   file,
			"reverse": file,
			"delete":  file,
		}
		keys := maps.Clone(kinds)
		keys["test-side"] = truth(&d.TestSide)
		if n.kind == mapping && len(n.entries) > 1 && n.entries[0].value.kind == nothing &&
			keys[n.entries[1].key.text] == nil {
			return n.entries[1].key.errorf(
				"%.100q stands beside %.100q, not within it; indent it further",
				n.entries[1].key.text,
				n.entries[0].key.text,
			)
		}
		given := slices.DeleteFunc(slices.Clone(n.entries), func(e entry) bool { return kinds[e.key.text] == nil })
		switch err := object(keys)("a defect", n); {
		case err != nil:
			return err
		case len(given) == 0:
			return n.errorf("the defect is empty; give it one of: %s", strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
		case len(given) > 1:
			second := given[1].key
			return second.errorf(
				"the defect has two kinds, %s and %s; start each with its own \"- \"",
				given[0].key.text,
				second.text,
			)
		}
		d.Kind, d.Line = given[0].key.text, n.line
		return nil
	}
}

func revision(into *string) reader {
	return func(key string, n *node) error {
		if err := word(into)(key, n); err != nil {
			return err
		}
		if strings.HasPrefix(*into, "-") {
			return n.errorf("%q would be read as an option of git; give a commit, a tag or a branch", *into)
		}
		return nil
	}
}

func waiver(w *Waiver) reader {
	return func(_ string, n *node) error {
		w.Line = n.line
		err := object(fields{"test": word(&w.Test), "reason": anyText(&w.Reason)}, "test")("a waiver", n)
		w.Reason = strings.TrimSpace(w.Reason)
		return err
	}
}

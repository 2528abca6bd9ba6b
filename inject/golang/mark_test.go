package golang_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang"
)

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// Each body is that of func(n int) int. The changed place runs when n is 1, and not when n is 0.
var markedBodies = []struct{ name, body, find, replace string }{
	{"one-line block", "if n > 0 { return 5 }\nreturn 0", "5", "6"},
	{"else if", "if n == 0 {\nreturn 0\n} else if n > 5 {\nreturn 1\n} else {\nreturn 2\n}", "5", "6"},
	{"case clause", "switch n {\ncase 1:\nreturn 5\ndefault:\nreturn 0\n}", "5", "6"},
	{"emptied clause", "switch n {\ncase 1:\nn += 5\n}\nreturn n", "n += 5\n", ""},
	{"select", "select {\ndefault:\nif n == 0 { return 0 }\nreturn 5\n}", "5", "6"},
	{"labelled for header", "if n == 0 { return 0 }\nL:\nfor i := 0; i < 5; i++ { continue L }\nreturn 1", "5", "6"},
	{"jump to a label", "if n == 1 { goto L }\nreturn 0\nL:\nreturn 5", "5", "6"},
	{"removed last statement", "if n == 1 {\nn++\nn += 5 // why\n}\nreturn n", "n += 5", ""},
	{"removed after a terminating statement", "if n == 0 { return 0 }\nfor { return 1 }\npanic(5)", "panic(5)", ""},
	{"function literal", "f := func() int { return 5 }\nif n == 1 { return f() }\nreturn 0", "5", "6"},
	{
		"wide edit",
		"n++\nif n == 2 { return 5 }\nreturn 0",
		"n++\nif n == 2 { return 5 }",
		"n++ // more\nif n == 2 { return 6 }",
	},
}

func TestReachedAppearsOnlyWhenTheChangedPlaceRuns(t *testing.T) {
	t.Parallel()
	tree, root := module(files{}), t.TempDir()
	all := inject.Defect{}
	calls := ""
	for i, c := range markedBodies {
		name, dir := fmt.Sprintf("f%d.go", i), filepath.Join(root, c.name)
		must(t, os.Mkdir(dir, 0o755))
		tree[name] = fmt.Sprintf("package main\n\nfunc f%c(n int) int {\n%s\n}\n", 'a'+i, c.body)
		d, err := inject.Replace(tree, name, c.find, c.replace)
		must(t, err)
		marked, complete, err := golang.Mark(tree, d, dir)
		must(t, err)
		if got := tree.with(t, marked)[name]; !complete ||
			strings.Count(got, "\n") != strings.Count(tree.with(t, d)[name], "\n") {
			t.Errorf("%s: complete is %v, with the source\n%s", c.name, complete, got)
		}
		all.Edits = append(all.Edits, marked.Edits...)
		calls += fmt.Sprintf("f%c(len(os.Args) - 1)\n", 'a'+i)
	}
	tree["main.go"] = "package main\n\nimport \"os\"\n\nfunc main() {\n" + calls + "}\n"
	for n, args := range [][]string{{"run", "."}, {"run", ".", "one"}} {
		if out, ok := tree.with(t, all).goCommand(t, ".", args...); !ok {
			t.Fatal(out)
		}
		for i, c := range markedBodies {
			dir := filepath.Join(root, c.name)
			loaded, reached := exists(dir, golang.LoadMark(fmt.Sprintf("f%d.go", i))), exists(dir, "reached")
			if !loaded || reached != (n == 1) {
				t.Errorf("%s, n = %d: loaded is %v and reached is %v", c.name, n, loaded, reached)
			}
		}
	}
}

func TestOnlyFilesInTheBuildAreLoadedAndInitialisationKeepsItsOrder(t *testing.T) {
	t.Parallel()
	tree, dir := module(files{
		"a.go": shop(
			"var order string",
			`var a = first()`,
			`var b = second()`,
			`func first() int { order += "a"; return 5 }`,
			`func second() int { order += "b"; return 0 }`,
		),
		"b_plan9.go": shop("func G() int { return 5 }"),
		"gen.go":     "//go:build ignore\n\npackage main\n\nfunc main() { println(5) }\n",
		"gone.go":    shop("func H() {}"),
		"a_test.go":  tests(`TestOrder: order == "ab"`),
	}), t.TempDir()
	d := inject.Defect{Edits: []inject.Edit{{File: "gone.go", Delete: true}}}
	for _, name := range []string{"a.go", "b_plan9.go", "gen.go"} {
		one, err := inject.Replace(tree, name, "5", "6")
		must(t, err)
		d.Edits = append(d.Edits, one.Edits...)
	}
	marked, _, err := golang.Mark(tree, d, dir)
	must(t, err)
	if got := tree.with(t, marked).results(t, "."); got != "PASS:TestOrder" {
		t.Errorf("got %s", got)
	}
	for name, want := range map[string]bool{"a.go": true, "gone.go": true, "b_plan9.go": false, "gen.go": false} {
		if exists(dir, golang.LoadMark(name)) != want {
			t.Errorf("%s: want loaded to be %v", name, want)
		}
	}
}

func TestMarkingIsCompleteOnlyIfEveryChangeIsInCodeThatRuns(t *testing.T) {
	tree := files{
		"data.txt": "word",
		"a.go": shop(`import "math/rand"`, "const C = 1 // note", "type T struct{ a int8 }",
			"var V = 2", "var Fn = func() int { return 3 }", "func Gone() {}", "func R() { rand.Read(nil) }"),
	}
	for _, c := range []struct {
		file, find, replace string
		complete            bool
	}{
		{"a.go", "note", "remark", true},
		{"a.go", "3", "4", true},
		{"a.go", "func Gone() {}", "func Gone() {}\nfunc New() {}", true},
		{"a.go", "1", "9", false},
		{"a.go", "2", "9", false},
		{"a.go", "int8", "int16", false},
		{"a.go", "func Gone() {}", "", false},
		{"a.go", "math/rand", "crypto/rand", false},
		{"a.go", "package", "//go:build never\n\npackage", false},
		{"data.txt", "word", "other", false},
	} {
		d, err := inject.Replace(tree, c.file, c.find, c.replace)
		must(t, err)
		if _, complete, err := golang.Mark(tree, d, t.TempDir()); err != nil || complete != c.complete {
			t.Errorf("%q to %q: complete is %v, error %v", c.find, c.replace, complete, err)
		}
	}
}

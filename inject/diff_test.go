package inject

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func numbered(n int) string {
	var out strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&out, "line %d\n", i)
	}
	return out.String()
}

var changes = map[string][2]texts{
	"edit": {
		{"d/x": numbered(30)},
		{"d/x": strings.NewReplacer("line 2\n", "", "line 20\n", "a\nb\n").Replace(numbered(30))},
	},
	"new and deleted": {{"old": "a\n"}, {"d/new": "exec:b\n"}},
	"empty files":     {{"a": "", "c": "1\n", "d": ""}, {"b": "", "c": "", "d": "2\n"}},
	"mode, then edit": {{"a": "1\n", "b": "1\n", "c": "exec:1\n"}, {"a": "exec:1\n", "b": "2\n", "c": "2\n"}},
	"links": {
		{"a": "link:x", "b": "link:x", "c": "file\n"},
		{"a": "link:y", "b": "text\n", "c": "link:z", "d": "link:a"},
	},
	"CRLF":             {{"x": "a\r\nb\r\n"}, {"x": "a\r\nc\r\n"}},
	"line ends only":   {{"x": "a\r\nb\r\n"}, {"x": "a\nb\n"}},
	"no final newline": {{"x": "a\nb", "y": "a", "z": "a\n"}, {"x": "c\nb", "y": "a\nb\n", "z": "a"}},
	"plain odd names": {
		{"a b/c d": "1\n", "é/世": "1\n", "a/b": "1\n"},
		{"a b/c d": "2\n", "é/世": "2\n", "a/b": "2\n"},
	},
	"quoted names": {{"q\"t\tx": "1\n", "é e": "", "a b": "1\n"}, {"q\"t\tx": "2\n", "n w": "", "a b": "2\n"}},
	"binary": {
		{"a": "\x00\x01", "b": "\x00old", "t": "x\n"},
		{"a": "\x00\x02", "c": "\x00\xff\xfe\xfd", "t": "y\n"},
	},
	"binary delta":     {{"a": "\x00" + numbered(900)}, {"a": "\x00" + numbered(901)}},
	"Latin-1":          {{"x": "caf\xe9\n"}, {"x": "caf\xe8\n"}},
	"file to folder":   {{"a": "1\n"}, {"a/b": "2\n"}},
	"rename":           {{"d/old": numbered(30), "d/same": "s\n"}, {"e/new": numbered(31), "e/still": "s\n"}},
	"patch as content": {{"x": "-- a/x\n@@ -1 +1 @@\n"}, {"x": "++ b/x\n@@ -1 +1 @@\n"}},
}

func TestGitAppliesEveryDiff(t *testing.T) {
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			dir, diff := repository(t, c[0]), diffOf(t, c[0], c[1])
			equal(t, utf8.ValidString(diff), true)
			git(t, dir, diff, "apply")
			equal(t, readTree(t, dir), c[1])
		})
	}
}

func TestDiffShowsOnlyTheChangedLine(t *testing.T) {
	tree := texts{"x": numbered(5000)}
	whole := Edit{File: "x", End: len(tree["x"]), Text: strings.Replace(tree["x"], "line 2500\n", "other\n", 1)}
	got, err := Defect{Edits: []Edit{whole}}.Diff(tree)
	check(t, err)
	equal(
		t,
		got,
		"--- a/x\n+++ b/x\n@@ -2497,7 +2497,7 @@\n line 2497\n line 2498\n line 2499\n-line 2500\n+other\n"+
			" line 2501\n line 2502\n line 2503\n",
	)
}

func TestRewriteKeepsHundredsOfRunsApart(t *testing.T) {
	before := numbered(5000)
	edits := between(t, texts{"x": before}, texts{"x": strings.ReplaceAll(before, "0\n", "0!\n")}).Edits
	equal(t, len(edits), 500)
	equal(t, edits[0], Edit{File: "x", Start: 63, End: 71, Text: "line 10!\n"})
}

func TestRewriteSeesNoChangeInPermissionsThatGitIgnores(t *testing.T) {
	edits, err := Rewrite(
		texts{"x": "a", "y": "exec:b"},
		File{Path: "x", Data: []byte("a"), Mode: 0o664},
		File{Path: "y", Data: []byte("b")},
	)
	check(t, err)
	equal(t, edits, nil)
}

func TestOverHidesAndReplacesFiles(t *testing.T) {
	tree := Over(
		texts{"a": "1", "b": "exec:2", "c": "3"}, File{Path: "a", Absent: true}, File{Path: "b", Data: []byte("x")},
	)
	for _, want := range []File{
		{Path: "a", Absent: true}, {Path: "b", Data: []byte("x"), Mode: 0o755},
		{Path: "c", Data: []byte("3"), Mode: 0o644},
	} {
		got, err := Read(tree, want.Path)
		check(t, err)
		equal(t, got, want)
	}
	_, err := tree.ReadFile("a")
	says(t, err, fs.ErrNotExist.Error())
}

var someText = rapid.Map(
	rapid.SliceOfN(
		rapid.SampledFrom([]string{"a\n", "b\n", "a\n", "c\r\n", "\n", "d", "\r", "-- x\n", "é\n", byteOrderMark}), 0,
		25,
	),
	func(parts []string) string { return strings.Join(parts, "") },
)

func TestAnyChangeSurvivesDiffAndPatchBothWays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		head, tail := someText.Draw(t, "head"), someText.Draw(t, "tail")
		before := texts{"x": head + someText.Draw(t, "old") + tail}
		after := texts{"x": head + someText.Draw(t, "new") + tail}
		equal(t, applied(t, before, between(t, before, after)), after)
		if before["x"] == after["x"] {
			return
		}
		diff := []byte(diffOf(t, before, after))
		forward, err := Patch(before, diff, false, nil)
		check(t, err)
		equal(t, applied(t, before, forward), after)
		back, err := Patch(after, diff, true, nil)
		check(t, err)
		equal(t, applied(t, after, back), before)
	})
}

func TestGitAppliesDiffsOfGeneratedTexts(t *testing.T) {
	before, after := texts{}, texts{}
	for i := range 200 {
		head, tail := someText.Example(4*i), someText.Example(4*i+1)
		before[fmt.Sprint(i)] = head + someText.Example(4*i+2) + tail
		after[fmt.Sprint(i)] = head + someText.Example(4*i+3) + tail
	}
	dir := repository(t, before)
	git(t, dir, diffOf(t, before, after), "apply")
	equal(t, readTree(t, dir), after)
}

func BenchmarkDiffOfOneLineIn100000(b *testing.B) {
	tree := texts{"x": numbered(100_000)}
	d := Defect{Edits: []Edit{{File: "x", Start: 500_000, End: 500_001, Text: "!"}}}
	for b.Loop() {
		_, err := d.Diff(tree)
		check(b, err)
	}
}

package inject

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestPatchReadsWhatGitWrites(t *testing.T) {
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			dir := repository(t, c[0])
			git(t, dir, "", "add", ".")
			base := strings.TrimSpace(git(t, dir, "", "write-tree"))
			git(t, dir, "", "rm", "-rqf", ".")
			writeTree(t, dir, c[1])
			git(t, dir, "", "add", ".")
			for _, flag := range []string{"-U3", "-U0", "--no-prefix", "--no-renames"} {
				patch := []byte(git(t, dir, "", "diff", "--cached", "--binary", flag, base))
				forward, err := Patch(c[0], patch, false, nil)
				check(t, err)
				equal(t, applied(t, c[0], forward), c[1])
				back, err := Patch(c[1], patch, true, nil)
				check(t, err)
				equal(t, applied(t, c[1], back), c[0])
				equal(t, forward.Kind+" "+back.Kind, "patch reverse")
			}
		})
	}
}

const (
	smallHunk  = "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"
	smallPatch = "--- a/d/x\n+++ b/d/x\n" + smallHunk
)

func patchForms(t reporter) map[string]string {
	crlf := withLineEnd("diff --git a/d/x b/d/x\n"+smallPatch, "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	check(t, err)
	mail := "From 1 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] x\n\n- why\n---\n d/x | 2 +-\n\n" +
		"diff --git a/d/x b/d/x\n--- a/d/x\n+++ b/d/x\n"
	return map[string]string{
		"plain":           smallPatch,
		"CRLF":            crlf,
		"UTF-16":          wide,
		"BOM":             byteOrderMark + smallPatch,
		"no last newline": strings.TrimSuffix(smallPatch, "\n"),
		"no prefix":       "--- d/x\t2020-01-01 00:00:00 +0000\n+++ d/x\t2020-01-02 00:00:00 +0000\n" + smallHunk,
		"backup":          "--- d/x.orig\n+++ d/x\n" + smallHunk,
		"edited copy":     "--- ./d/x\n+++ /tmp/x\n" + smallHunk,
		"two folders":     "diff -ru old/d/x new/d/x\n--- old/d/x\n+++ new/d/x\n" + smallHunk,
		"series": mail + "@@ -1,3 +1,3 @@\n a\n-b\n+q\n c\n-- \n2.40\n\n" + mail + "@@ -1,3 +1,3 @@\n a\n" +
			"-q\n+B\n c\n-- \n2.40\n",
	}
}

func TestPatchReadsEveryFormWithEitherLineEnd(t *testing.T) {
	for name, patch := range patchForms(t) {
		t.Run(name, func(t *testing.T) {
			for _, eol := range []string{"\n", "\r\n"} {
				before := texts{"d/x": withLineEnd("a\nb\nc\n", eol)}
				after := texts{"d/x": withLineEnd("a\nB\nc\n", eol)}
				forward, err := Patch(before, []byte(patch), false, nil)
				check(t, err)
				equal(t, applied(t, before, forward), after)
				back, err := Patch(after, []byte(patch), true, nil)
				check(t, err)
				equal(t, applied(t, after, back), before)
			}
		})
	}
}

func TestHunksLandOnlyWhereTheyFitOnce(t *testing.T) {
	// Each word is a line. A wanted result that starts with "!" is an error.
	for name, c := range map[string]struct{ from, to, now, want string }{
		"moved down":         {"a b c", "a X c", "p q a b c", "p q a X c"},
		"context changed":    {"a b c d e", "a b X d e", "z b c d y", "z b X d y"},
		"no context left":    {"a b c", "a X c", "p b q", "p X q"},
		"inner context grew": {"a b c d e", "a X c Y e", "a b c n d e", "a X c n Y e"},
		"hunks swapped": {"a b c d e f g h i j k", "X b c d e f g h i j Y", "g h i j k a b c d e f", "g h i j " +
			"Y X b c d e f"},
		"context tells twins": {"a b c", "a X c", "p b q a b z", "p b q a X z"},
		"insertion":           {"a b", "a X b", "p a z", "p a X z"},
		"twins":               {"a b c", "a X c", "p a b c a b c", "!more than one place, at lines 2, 5"},
		"half of each twin":   {"a b c", "a X c", "a b p q b c", "!more than one place"},
		"split insertion":     {"a b", "a X b", "a n b", "!more than one place"},
		"site was edited":     {"a b c", "a X c", "a z c p b q", "!no longer matches"},
		"lines are gone":      {"a b c", "a X c", "a z c", "!no longer matches"},
		"brackets alone":      {"a } c", "a X c", "p } q", "!no longer matches"},
		"applied already":     {"a b c", "a b X c", "a b X c", "!already"},
	} {
		t.Run(name, func(t *testing.T) {
			tree := func(words string) texts { return texts{"x": strings.ReplaceAll(words, " ", "\n") + "\n"} }
			patch, errPatch := Patch(tree(c.now), []byte(diffOf(t, tree(c.from), tree(c.to))), false, nil)
			revert, errRevert := Revert(tree(c.now), tree(c.to), tree(c.from), []string{"x"})
			if want, ok := strings.CutPrefix(c.want, "!"); ok {
				says(t, errPatch, want)
				says(t, errRevert, strings.Replace(want, "already", "changes nothing", 1))
				return
			}
			check(t, errors.Join(errPatch, errRevert))
			equal(t, applied(t, tree(c.now), patch), tree(c.want))
			equal(t, applied(t, tree(c.now), revert), tree(c.want))
		})
	}
}

func TestLineNumbersSettleNoTieInAFileThatHasChanged(t *testing.T) {
	patch := "diff --git a/d/x b/d/x\nindex 1234567..89abcde 100644\n" + smallPatch
	_, err := Patch(texts{"d/x": "a\nb\nc\na\nb\nc\n"}, []byte(patch), false, nil)
	says(t, err, "more than one place")
}

func TestPatchKeepsTheEdgesOfAFileThatDiffersThere(t *testing.T) {
	for _, c := range [][4]string{
		{"a\nb\n", "X\nb\n", byteOrderMark + "a\nb\n", byteOrderMark + "X\nb\n"},
		{"a\n", "a\nX\n", "p\na", "p\na\nX\n"},
		{"a\nb", "a\nX", "a\nb\nc\n", "a\nX\nc\n"},
	} {
		tree := texts{"x": c[2]}
		d, err := Patch(tree, []byte(diffOf(t, texts{"x": c[0]}, texts{"x": c[1]})), false, nil)
		check(t, err)
		equal(t, applied(t, tree, d)["x"], c[3])
	}
}

func TestPatchDropsFilesThatAreNotKept(t *testing.T) {
	tree, patch := texts{"d/x": "a\nb\nc\n"}, []byte("--- a/gone_test\n+++ b/gone_test\n"+smallHunk+smallPatch)
	d, err := Patch(tree, patch, false, func(path string) bool { return path == "d/x" })
	check(t, err)
	equal(t, applied(t, tree, d), texts{"d/x": "a\nB\nc\n"})
	_, err = Patch(tree, patch, false, func(string) bool { return false })
	says(t, err, "only files that are left out")
}

func TestBadPatchesSayWhatKindOfBadTheyAre(t *testing.T) {
	tree := texts{"d/x": "a\nb\nc\n", "up": "link:..", "bin": "\x00"}
	for _, c := range []struct {
		patch, says string
		is          error
	}{
		{"", "no file header", ErrMalformed},
		{"hello\n", "no file header", ErrMalformed},
		{"diff --git a/x b/x\n", "no change follows", ErrMalformed},
		{strings.TrimSuffix(smallPatch, " c\n"), "miscounts", ErrMalformed},
		{smallPatch + "+more\n", "more lines than its header", ErrMalformed},
		{strings.Repeat("x", maxPatchSize+1), "32 MiB", ErrMalformed},
		{"--- a/../x\n+++ b/../x\n" + smallHunk, "../x", ErrOutside},
		{"--- /dev/null\n+++ /x\n@@ -0,0 +1 @@\n+a\n", "/x", ErrOutside},
		{"--- a/gone\n+++ b/gone\n" + smallHunk + "--- a/up/x\n" +
			"+++ b/up/x\n" + smallHunk, "through the link up", ErrOutside},
		{"diff --git a/d/x b/.git/x\nrename from d/x\nrename to .git/x\n", ".git/x", ErrOutside},
		{"--- a/d/x\n+++ b/d/x\n@@ -1,0 +2 @@\n+n\n", "no context", nil},
		{"--- /dev/null\n+++ b/d/x\n@@ -0,0 +1 @@\n+a\n", "but it exists", nil},
		{"--- a/d/x\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "holds more", nil},
		{"--- a/d/x\n+++ b/d/x\n@@ -1 +1 @@\n-a\n+a\n", "changes nothing", nil},
		{"diff --git a/bin b/bin\nBinary files a/bin and b/bin differ\n", "--binary", nil},
		{diffOf(t, texts{"bin": "\x00a"}, texts{"bin": "\x00b"}), "not the one", nil},
	} {
		_, err := Patch(tree, []byte(c.patch), false, nil)
		says(t, err, c.says)
		for _, kind := range []error{ErrMalformed, ErrOutside} {
			equal(t, errors.Is(err, kind), errors.Is(c.is, kind))
		}
	}
}

func TestRevertUndoesEveryKindOfChange(t *testing.T) {
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			d, err := Revert(c[1], c[0], c[1], paths(c[0], c[1]))
			check(t, err)
			equal(t, applied(t, c[1], d), c[0])
		})
	}
}

func TestRevertKeepsTheLineEndsOfTheCheckout(t *testing.T) {
	tree := texts{"x": "a\r\nB\r\n", "new": "n\r\n"}
	d, err := Revert(tree, texts{"x": "a\nb\n"}, texts{"x": "a\nB\n", "new": "n\n"}, []string{"x", "new"})
	check(t, err)
	equal(t, applied(t, tree, d), texts{"x": "a\r\nb\r\n"})
}

func TestRevertRefusesFilesThatMovedOnTooFar(t *testing.T) {
	for want, c := range map[string][3]texts{
		"moved or deleted": {{}, {"x": "a\n"}, {"x": "b\n"}},
		"created again":    {{"x": "c\n"}, {"x": "a\n"}, {}},
		"edited since":     {{"x": "b\nc\n"}, {}, {"x": "b\n"}},
		"binary file":      {{"x": "\x00c"}, {"x": "\x00a"}, {"x": "\x00b"}},
	} {
		_, err := Revert(c[0], c[1], c[2], []string{"x"})
		says(t, err, want)
	}
}

func FuzzPatchLandsInsideTheTreeOrFails(f *testing.F) {
	for _, patch := range patchForms(f) {
		f.Add([]byte(patch), "p\na\nb\nc\n", false)
	}
	f.Add([]byte(diffOf(f, texts{"d/x": "\x00"}, texts{"d/x": "\x00a", "l": "link:d"})), "\x00", false)
	f.Add([]byte("diff --git d/x e\ncopy from d/x\ncopy to e\n"), "", true)
	f.Fuzz(func(t *testing.T, patch []byte, content string, reverse bool) {
		tree := texts{"d/x": content, "up": "link:.."}
		d, err := Patch(tree, patch, reverse, nil)
		if err != nil {
			return
		}
		for _, e := range d.Edits {
			equal(t, escapes.MatchString(e.File), false)
		}
		diff, err := d.Diff(tree)
		check(t, err)
		equal(t, diff != "", true)
	})
}

package inject

import (
	"errors"
	"testing"
)

func TestReplaceFollowsTheFilesLineEnds(t *testing.T) {
	for _, c := range [][4]string{
		{"a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		{"a\r\nb\r\nc\r\n", "b\nc", "x\ny", "a\r\nx\r\ny\r\n"},
		{"a\r\nb\nc\r\nd\n", "a\nb\nc\n", "", "d\n"},
		{"a\r\nb", "\nb", "\nx\ny", "a\r\nx\r\ny"},
		{"a\r\nb", "b", "x\ny", "a\r\nx\r\ny"},
	} {
		tree := texts{"f": c[0]}
		d, err := Replace(tree, "./f", c[1], c[2])
		check(t, err)
		equal(t, applied(t, tree, d), texts{"f": c[3]})
	}
}

func TestEditsThatCannotLandSayWhy(t *testing.T) {
	tree := texts{"f": "aaa\nx := 1\nb\nb\n", "loop": "link:loop", "wide": "\xFF\xFEa\x00"}
	second := func(_ Defect, err error) error { return err }
	for want, err := range map[string]error{
		"more than once, on line 1;": second(Replace(tree, "f", "aa", "")),
		"on lines 3, 4;":             second(Replace(tree, "f", "b", "")),
		"is not in the file;":        second(Replace(tree, "f", "z", "")),
		"other spaces":               second(Replace(tree, "f", "x:=1", "")),
		"changes nothing":            second(Replace(tree, "f", "1\n", "1\r\n")),
		"find is empty":              second(Replace(tree, "f", "", "x")),
		"form a loop":                second(Replace(tree, "loop", "a", "x")),
		"g: there is no such file":   second(Append(tree, "g", "x")),
		"in UTF-16":                  second(Append(tree, "wide", "x")),
		"append is empty":            second(Append(tree, "f", "")),
		"exists already":             second(Create(tree, "f", "x")),
		"f is a file, not a folder":  second(Create(tree, "f/g", "x")),
		"h: there is no such file":   second(Delete(tree, "h")),
	} {
		says(t, err, want)
	}
}

func TestAppendStartsALineOfItsOwn(t *testing.T) {
	for before, after := range map[string]string{
		"": "x\n", "a": "a\nx\n", "a\n": "a\nx\n", "a\r\nb": "a\r\nb\r\nx\r\n",
	} {
		tree := texts{"f": before}
		d, err := Append(tree, "f", "x")
		check(t, err)
		equal(t, applied(t, tree, d)["f"], after)
	}
}

func TestEditsFollowLinksWithinTheTree(t *testing.T) {
	tree := texts{"real/f": "a", "d/dir": "link:../real", "l": "link:d/dir/f"}
	replace, errReplace := Replace(tree, "l", "a", "b")
	create, errCreate := Create(tree, "d/dir/empty", "")
	remove, errDelete := Delete(tree, "l")
	check(t, errors.Join(errReplace, errCreate, errDelete))
	got := applied(t, applied(t, applied(t, tree, replace), create), remove)
	equal(t, got, texts{"real/f": "b", "real/empty": "", "d/dir": "link:../real"})
}

func TestPathsThatLeaveTheTreeAreRefused(t *testing.T) {
	tree := texts{"abs": "link:/x", "up": "link:..", "git": "link:.git"}
	for _, path := range []string{
		"../x", "/x", "a/../../x", `..\x`, "C:/x", ".git/config", "a/.GIT/x", "abs", "abs/x", "up/x", "git/config",
	} {
		if _, err := Replace(tree, path, "a", "b"); !errors.Is(err, ErrOutside) {
			t.Errorf("%s: got %v, want ErrOutside", path, err)
		}
	}
}

package source

import (
	"path"
	"regexp"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
)

var (
	snapshotEntry = regexp.MustCompile("(?s)exports\\[`((?:[^`\\\\]|\\\\.)*) \\d+`\\] = `((?:[^`\\\\]|\\\\.)*)`")
	escaped       = regexp.MustCompile(`\\(.)`)
)

// Snapshots returns the entries that a tree stores for a test of a file.
func (t *Test) Snapshots(tree inject.Tree, file string) (entries string) {
	inFolder := path.Join(path.Dir(file), "__snapshots__", path.Base(file)+".snap")
	for _, stored := range []string{inFolder, file + ".snap", file + ".snapshot"} {
		data, _ := tree.ReadFile(stored)
		for _, entry := range snapshotEntry.FindAllStringSubmatch(string(data), -1) {
			if t.ownsSnapshot(escaped.ReplaceAllString(entry[1], "$1")) {
				entries += entry[0]
			}
		}
	}
	return entries
}

// ownsSnapshot allows for a hint or a subtest's title after the test's name.
func (t *Test) ownsSnapshot(name string) bool {
	end := max(strings.LastIndex(name, ": "), strings.LastIndex(name, Separator))
	return t.Matches(name, `(?: > | )`) || end >= 0 && t.ownsSnapshot(name[:end])
}

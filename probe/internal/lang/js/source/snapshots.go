package source

import (
	"path"
	"regexp"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/titled"
)

var (
	snapshotEntry = regexp.MustCompile("(?s)exports\\[`((?:[^`\\\\]|\\\\.)*) \\d+`\\] = `((?:[^`\\\\]|\\\\.)*)`")
	escaped       = regexp.MustCompile(`\\(.)`)
)

// Snapshots returns the entries that a tree stores for a test of a file.
func Snapshots(tree lang.Tree, file string, t *titled.Test) (entries string) {
	inFolder := path.Join(path.Dir(file), "__snapshots__", path.Base(file)+".snap")
	for _, stored := range []string{inFolder, file + ".snap", file + ".snapshot"} {
		for _, entry := range snapshotEntry.FindAllStringSubmatch(lang.Content(tree, stored), -1) {
			if t.OwnsSnapshot(escaped.ReplaceAllString(entry[1], "$1")) {
				entries += entry[0]
			}
		}
	}
	return entries
}

package lang

import (
	"path"
	"regexp"
	"strings"
)

// NamedAfter returns the paths and the contents of the files that are kept for one test, as libraries for snapshots
// keep them. They lie below the folder of the test's file, in a folder that is named after that file, and their names
// start with one of the test's.
func NamedAfter(tree Tree, testFile string, names ...string) (stored string) {
	folder := strings.TrimSuffix(path.Base(testFile), path.Ext(testFile))
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, regexp.QuoteMeta(name))
	}
	own := regexp.MustCompile(`^(` + strings.Join(quoted, "|") + `)([^a-zA-Z0-9]|$)`)
	for _, file := range Below(tree.Paths(), path.Dir(testFile)) {
		if InFolder(file, folder) && own.MatchString(path.Base(file)) {
			stored += file + Content(tree, file)
		}
	}
	return stored
}

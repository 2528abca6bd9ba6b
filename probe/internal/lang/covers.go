package lang

import (
	"path"
	"strings"
)

// Covers reports whether a pattern matches the file or one of its folders.
func Covers(pattern, file string) bool {
	matches, _ := path.Match(pattern, file)
	return matches || strings.Contains(file, "/") && Covers(pattern, path.Dir(file))
}

package lang

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
)

// Content returns the text of a tree's file, or "" if it cannot be read.
func Content(tree inject.Tree, file string) string {
	data, _ := tree.ReadFile(file)
	return string(data)
}

// Has reports whether a folder of a tree holds one of the named files.
func Has(tree inject.Tree, dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, ok := tree.Mode(path.Join(dir, name))
		return ok
	})
}

// RealPath returns a path of the disk without its links, or as it is if they cannot be followed.
func RealPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// Stem returns a file's name up to its first dot.
func Stem(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

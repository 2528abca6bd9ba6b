package lang

import (
	"os"
	"path/filepath"
)

// Absolute returns what a name means in a folder.
func Absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Above returns the closest file of a name in the folders of the disk above dir, or "".
func Above(dir, name string) string {
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		if _, err := os.Stat(filepath.Join(parent, name)); err == nil {
			return filepath.Join(parent, name)
		}
	}
	return ""
}

package lang

import "path/filepath"

// Absolute returns what a name means in a folder.
func Absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

package lang

import "path"

// Upward returns a folder and those above it, from the nearest to the root, which is ".".
func Upward(dir string) []string {
	dirs := []string{dir}
	for dir != "." {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// Package memtree gives tests a tree of files in memory.
package memtree

import (
	"io/fs"
	"maps"
	"slices"
)

// A Tree holds each file's text by its path. All are regular files.
type Tree map[string]string

// ReadFile returns a file's text.
func (t Tree) ReadFile(path string) ([]byte, error) {
	if text, ok := t[path]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

// Mode returns a file's mode, and whether it exists.
func (t Tree) Mode(path string) (fs.FileMode, bool) {
	_, ok := t[path]
	return 0o644, ok
}

// Paths returns every file's path, sorted.
func (t Tree) Paths() []string { return slices.Sorted(maps.Keys(t)) }

package session

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// WriteFile replaces a file in one step, so that a kill leaves either the old content or the new.
// It keeps the file's mode, and a link to it.
func WriteFile(path string, data []byte) error {
	target, missing := filepath.EvalSymlinks(path)
	if missing == nil {
		return atomic.WriteFile(target, bytes.NewReader(data))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
}

// Exists reports whether there is anything at a path, even a dangling link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

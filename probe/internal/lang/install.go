package lang

import (
	"errors"
	"io/fs"
	"path/filepath"
)

// Install writes the files below a folder of an embedded tree into a folder of the copy's store.
func (c *Copy) Install(files fs.FS, from, to string) error {
	below, err := fs.Sub(files, from)
	if err != nil {
		return err
	}
	return fs.WalkDir(below, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(below, name)
		return errors.Join(err, c.Ensure(filepath.Join(to, name), data))
	})
}

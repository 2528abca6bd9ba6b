package lang

import (
	"errors"
	"os"
	"path"
)

// Sweep removes whatever has a name, such as a compiler's cache, from each of some folders of the copy. No link leads
// it outside.
func (c *Copy) Sweep(folders []string, name string) error {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, dir := range folders {
		if _, absent := root.Lstat(path.Join(dir, name)); absent == nil {
			err = errors.Join(err, root.RemoveAll(path.Join(dir, name)))
		}
	}
	return err
}

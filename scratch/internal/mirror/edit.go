package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
)

// locate returns where a path really is. Links among its folders are followed, and must stay under the root.
func (m *Mirror) locate(path string) (string, error) {
	local := filepath.Clean(filepath.FromSlash(path))
	if !filepath.IsLocal(local) || local == "." {
		return "", fmt.Errorf("%q is not a file in the repository; give a path from the repository's root", path)
	}
	name := m.abs(local)
	parent := disk.Resolve(filepath.Dir(name))
	if _, inside := disk.Within(m.root, parent); !inside {
		return "", fmt.Errorf(
			"%s leaves the repository through a link to %s; name a file of the repository itself", path, parent,
		)
	}
	return filepath.Join(parent, filepath.Base(name)), nil
}

// Put writes one item until the next Sync.
func (m *Mirror) Put(item Item) error {
	name, err := m.locate(item.Path)
	if err != nil {
		return err
	}
	if err := m.makeFolder(filepath.Dir(name)); err != nil {
		return err
	}
	if item.Link != nil {
		return m.putLink(name, *item.Link)
	}
	return m.putFile(context.Background(), name, item, true)
}

// makeFolder fails on a dangling link, which could lead anywhere.
func (m *Mirror) makeFolder(name string) error {
	if stamp, err := disk.Lstat(name); err == nil && stamp.Mode.IsDir() {
		return nil
	}
	if err := m.makeFolder(filepath.Dir(name)); err != nil {
		return err
	}
	m.made[name] = true
	return m.fence().Mkdir(name, 0o755)
}

// Delete removes a file or a link until the next Sync, and then the empty folders that Put made above it.
func (m *Mirror) Delete(path string) error {
	name, err := m.locate(path)
	if err != nil || absent(name) {
		return err
	}
	if err := m.fence().Unlink(name); err != nil {
		return err
	}
	for dir := filepath.Dir(name); m.made[dir] && absent(dir) && m.fence().Unlink(dir) == nil; dir = filepath.Dir(dir) {
		delete(m.made, dir)
	}
	return nil
}

// absent reports whether there is no file or link at name. A folder is no file.
func absent(name string) bool {
	stamp, err := disk.Lstat(name)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || stamp.Mode.IsDir()
}

// Lacks reports whether there is no file or link at a path.
func (m *Mirror) Lacks(path string) bool {
	name, err := m.locate(path)
	return err == nil && absent(name)
}

// Has reports whether an item is on disk, with its content and its executable bit.
func (m *Mirror) Has(item Item) bool {
	name, err := m.locate(item.Path)
	if err != nil {
		return false
	}
	if item.Link != nil {
		return m.linked(name, *item.Link)
	}
	stamp, err := disk.Lstat(name)
	return err == nil && stamp.Mode.IsRegular() && stamp.Mode&0o100 == item.Mode&0o100 &&
		holds(context.Background(), name, item.Content)
}

//go:build unix

package disk

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Lstat returns the stamp of a file without following a link.
func Lstat(name string) (Stamp, error) { return lstatAt(unix.AT_FDCWD, name) }

// A Folder is an open folder. Looking at files through it spares the kernel the walk from the root.
type Folder struct {
	file *os.File
	fd   int
}

// OpenFolder opens a folder.
func OpenFolder(name string) (Folder, error) {
	for {
		fd, err := unix.Open(name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err == nil {
			return Folder{os.NewFile(uintptr(fd), name), fd}, nil
		}
		if err != unix.EINTR {
			return Folder{}, &fs.PathError{Op: "open", Path: name, Err: err}
		}
	}
}

// Lstat returns the stamp of a path under the folder without following a link.
func (f Folder) Lstat(name string) (Stamp, error) { return lstatAt(f.fd, name) }

func lstatAt(fd int, name string) (Stamp, error) {
	var st unix.Stat_t
	err := unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	for err == unix.EINTR {
		err = unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return Stamp{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	mode := fs.FileMode(st.Mode & 0o777)
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode = fs.ModeSymlink | 0o777
	default:
		mode |= fs.ModeIrregular
	}
	return Stamp{
		Inode:  st.Ino,
		Size:   st.Size,
		Mtime:  st.Mtim.Nano(),
		Ctime:  st.Ctim.Nano(),
		Mode:   mode,
		Shared: st.Nlink > 1,
	}, nil
}

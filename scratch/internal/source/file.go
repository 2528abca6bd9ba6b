package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/git"
)

// LinkMode is the mode of every link.
const LinkMode = fs.ModeSymlink | 0o777

const (
	pinnedFile  = 1 << 20  // The largest file that is held in memory without need.
	pinnedTotal = 32 << 20 // The most that such files may take together.
)

// A File is a file or a link in a Tree.
// Its content comes from memory, from the checkout or from git, and never changes.
type File struct {
	Path    string
	Mode    fs.FileMode
	Ignored bool
	Outward bool      // A link that is meant to point into the checkout.
	Key     disk.Hash // Files with the same key have the same content.

	id      string // The blob's id, if git knows of the file or would add it.
	gitMode git.Mode
	stored  bool // Git has the blob.
	convert bool // A checkout may write other bytes than the blob's.
	onDisk  bool
	stamp   disk.Stamp
	origin  *origin
	pinned  atomic.Pointer[[]byte]
}

// An origin is the work tree, the root's or a submodule's, that files come from.
type origin struct {
	root   string // The outermost work tree.
	prefix string // The way from there to this one: empty, or a folder with a final slash.
	repo   *git.Repo
	spent  *atomic.Int64 // Bytes pinned so far.
}

func (o *origin) abs(name string) string { return filepath.Join(o.root, filepath.FromSlash(name)) }

// affords takes size from the memory for pinned files, if there is room.
func (o *origin) affords(size int64) bool {
	return size <= pinnedFile && o.spent.Add(size) <= pinnedTotal
}

// local returns the file's path in its own work tree.
func (f *File) local() string { return f.Path[len(f.origin.prefix):] }

// Size returns the size in the checkout, or zero for a file that is not there.
func (f *File) Size() int64 { return f.stamp.Size }

// found notes that the file is in the checkout with this stamp.
func (f *File) found(stamp disk.Stamp) {
	f.onDisk, f.stamp, f.Key = true, stamp, stamp.Hash()
	switch {
	case stamp.Mode&fs.ModeSymlink != 0:
		f.Mode = LinkMode
	case stamp.Mode&0o100 != 0:
		f.Mode = 0o755
	default:
		f.Mode = 0o644
	}
}

// pin reads a link, or a small file, now, so that a later edit does no harm.
func (f *File) pin(started time.Time) error {
	name := f.origin.abs(f.Path)
	if f.Mode == LinkMode {
		target, err := os.Readlink(name)
		f.hold([]byte(target))
		return err
	}
	if !f.origin.affords(f.stamp.Size) {
		if !f.stamp.Settled(started) {
			f.Key = f.Key.Mix(uint64(started.UnixNano())) // The stamp does not vouch for the content in another run.
		}
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		return file.Close()
	}
	data, err := os.ReadFile(name)
	f.hold(data)
	return err
}

func (f *File) hold(data []byte) {
	f.pinned.Store(&data)
	f.Key, f.stamp.Size = disk.Hash(0).Text(string(data)), int64(len(data))
}

// Read returns the content, or a link's target. The caller may modify it.
func (f *File) Read() ([]byte, error) {
	if data := f.pinned.Load(); data != nil {
		return bytes.Clone(*data), nil
	}
	var buffer bytes.Buffer
	err := f.Stream(context.Background(), func(content io.Reader) error {
		buffer.Reset()
		buffer.Grow(int(f.stamp.Size) + bytes.MinRead)
		_, err := buffer.ReadFrom(content)
		return err
	})
	if err != nil {
		return nil, err
	}
	if !f.stored || f.origin.affords(int64(buffer.Len())) {
		data := bytes.Clone(buffer.Bytes())
		f.pinned.CompareAndSwap(nil, &data)
	}
	return buffer.Bytes(), nil
}

// Stream hands the content to use. If the checkout's file turns out to have changed, use is called again with
// what git has stored, and must start afresh.
func (f *File) Stream(ctx context.Context, use func(io.Reader) error) error {
	if data := f.pinned.Load(); data != nil {
		return use(bytes.NewReader(*data))
	}
	if !f.onDisk {
		return f.fromGit(ctx, f.convert, use)
	}
	if f.unchanged() {
		err := f.fromDisk(use)
		if f.unchanged() { // It may have been edited during the read.
			return err
		}
	}
	if f.stored {
		// The size tells whether the checkout had the blob's own bytes or converted ones.
		for _, convert := range []bool{false, true} {
			var size int64
			err := f.fromGit(ctx, convert, func(content io.Reader) (err error) {
				size, err = io.Copy(io.Discard, content)
				return err
			})
			if err == nil && size == f.stamp.Size {
				return f.fromGit(ctx, convert, use)
			}
		}
	}
	return errors.Join(
		ctx.Err(),
		fmt.Errorf(
			"%s changed while guardprobe was running; run it again, and leave the file alone until it ends",
			f.Path,
		),
	)
}

func (f *File) unchanged() bool {
	now, err := disk.Lstat(f.origin.abs(f.Path))
	return err == nil && now == f.stamp
}

func (f *File) fromDisk(use func(io.Reader) error) error {
	file, err := os.Open(f.origin.abs(f.Path))
	if err != nil {
		return fmt.Errorf("%s cannot be read (%s); make it readable", f.Path, errors.Unwrap(err).Error())
	}
	defer file.Close()
	return use(file)
}

func (f *File) fromGit(ctx context.Context, convert bool, use func(io.Reader) error) error {
	var content io.ReadCloser
	var err error
	if convert {
		content, err = f.origin.repo.Converted(ctx, f.id, f.local())
	} else {
		content, err = f.origin.repo.Blob(ctx, f.id)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", f.Path, err)
	}
	defer content.Close()
	return use(content)
}

// equal compares as git would where git knows both files. A file that can't be read counts as different.
func (f *File) equal(other *File) bool {
	if f.id != "" && other.id != "" {
		return f.id == other.id && f.gitMode == other.gitMode
	}
	if f.Mode != other.Mode || f.Key == other.Key {
		return f.Mode == other.Mode
	}
	a, errA := f.Read()
	b, errB := other.Read()
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

package cache

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
)

// A Slot is a folder at a stable path that one worker has to itself. The lock ends with its process.
type Slot struct {
	Dir  string
	Temp string // Outside the cache, because the path of a unix socket may have only about 100 bytes.
	lock *flock.Flock
}

// Acquire locks the lowest free slot of a checkout. Sandboxed runs have slots of their own.
func Acquire(ctx context.Context, chosen, checkout string, sandboxed bool) (*Slot, error) {
	dir, err := Dir(chosen)
	if err != nil {
		return nil, err
	}
	slots := filepath.Join(dir, slotsFolder)
	if err := os.MkdirAll(slots, 0o700); err != nil {
		return nil, unusable(err)
	}
	id := sha256.Sum256([]byte(checkout))
	name := fmt.Sprintf("%x", id[:6])
	if sandboxed {
		name += "-sandbox"
	}
	for n := 0; ctx.Err() == nil; n++ {
		slot := &Slot{Dir: filepath.Join(slots, fmt.Sprintf("%s-%d", name, n))}
		if slot.lock, err = tryLock(slot.Dir); err != nil {
			return nil, unusable(err)
		}
		if slot.lock != nil {
			if err := slot.prepare(checkout); err != nil {
				return nil, errors.Join(err, slot.lock.Close())
			}
			return slot, nil
		}
	}
	return nil, ctx.Err()
}

// tryLock returns nil for a slot in use.
func tryLock(dir string) (*flock.Flock, error) {
	for {
		lock := flock.New(dir + ".lock")
		if ok, err := lock.TryLock(); !ok {
			return nil, err
		}
		held, err := lock.Stat()
		if err != nil {
			return nil, errors.Join(err, lock.Close())
		}
		if current, err := os.Stat(lock.Path()); err == nil && os.SameFile(held, current) {
			return lock, nil
		}
		lock.Close() // The slot was discarded meanwhile, and its lock file with it.
	}
}

// prepare makes the slot's folders. The link to Temp comes first, so that a killed run leaves none that can't be found.
func (s *Slot) prepare(checkout string) error {
	if err := errors.Join(disk.EnsureFolder(s.Dir, 0o700), removeTemp(s.Dir)); err != nil {
		return unusable(err)
	}
	parent, _ := filepath.Abs(os.TempDir())
	parent = disk.Resolve(parent)
	if _, inside := disk.Within(checkout, parent); inside {
		parent = disk.Resolve("/tmp")
	}
	s.Temp = filepath.Join(parent, "gp"+strings.ToLower(rand.Text()[:8]))
	if err := os.Symlink(s.Temp, filepath.Join(s.Dir, "temp")); err != nil {
		return unusable(err)
	}
	if err := os.Mkdir(s.Temp, 0o700); err != nil {
		return fmt.Errorf("there is no temporary folder (%w); set TMPDIR to a writable folder", err)
	}
	return nil
}

var tempName = regexp.MustCompile(`^gp[a-z2-7]{8}$`)

func removeTemp(dir string) error {
	link := filepath.Join(dir, "temp")
	if temp, err := os.Readlink(link); err == nil && tempName.MatchString(filepath.Base(temp)) {
		_ = disk.Remove(temp) // What is left, such as a mount, is the system's to clear, and must not block the slot.
	}
	return disk.Remove(link)
}

// Lost reports whether something has removed the slot since it was acquired. Its folders may have been made again.
func (s *Slot) Lost() bool {
	temp, _ := os.Readlink(filepath.Join(s.Dir, "temp"))
	return temp != s.Temp
}

// Record notes the slot's size and that it is in use now, so that eviction need not measure it.
func (s *Slot) Record(size int64) error {
	return os.WriteFile(filepath.Join(s.Dir, "size"), strconv.AppendInt(nil, size, 10), 0o600)
}

// Release brings the cache within its bounds, sparing this slot, and unlocks it.
func (s *Slot) Release() error {
	if s.Lost() { // Another run may have the path by now.
		_ = disk.Remove(s.Temp)
		return s.lock.Close()
	}
	evict(filepath.Dir(s.Dir), bounds)
	return errors.Join(removeTemp(s.Dir), s.lock.Close())
}

// Package cache hands out the locked slots that copies live in, and keeps their total size bounded.
package cache

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
)

const slotsFolder = "slots"

// markers keep git and backup programs out of the cache.
var markers = map[string]string{
	".gitignore":   "*\n",
	"CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",
}

// Path returns the folder that guardprobe owns, without creating it. It lies one level below the
// configured folder, so that whatever else is there is never mistaken for ours. If none is chosen, the
// environment configures it.
func Path(chosen string) (string, error) {
	dir := cmp.Or(chosen, os.Getenv("GUARDPROBE_CACHE"))
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("there is no cache folder (%w); set GUARDPROBE_CACHE to a writable folder", err)
		}
		dir = filepath.Join(user, "guardprobe")
	}
	dir, err := filepath.Abs(dir)
	return disk.Resolve(filepath.Join(dir, "guardprobe-v1")), err
}

// Dir returns the folder that guardprobe owns, and creates it.
func Dir(chosen string) (string, error) {
	dir, err := Path(chosen)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", unusable(err)
	}
	for name, text := range markers {
		if _, err := os.Lstat(filepath.Join(dir, name)); err != nil {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				return "", unusable(err)
			}
		}
	}
	return dir, nil
}

func unusable(err error) error {
	return fmt.Errorf(
		"the cache cannot be written (%w); make room with `guardprobe clean`, "+
			"or set GUARDPROBE_CACHE to a writable folder on a disk with room",
		err,
	)
}

// Explain adds the cure to an error that comes from a full or read-only disk.
func Explain(err error) error {
	for _, cause := range []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, fs.ErrPermission} {
		if errors.Is(err, cause) {
			return unusable(err)
		}
	}
	return err
}

// Clean empties the cache but for the slots in use, and returns the bytes that it freed.
func Clean() (freed int64, err error) {
	dir, err := Path("")
	if err != nil {
		return 0, err
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	for _, entry := range entries {
		if entry.Name() != slotsFolder && markers[entry.Name()] == "" {
			name := filepath.Join(dir, entry.Name())
			freed += disk.Size(name)
			err = errors.Join(err, disk.Remove(name))
		}
	}
	for _, slot := range list(filepath.Join(dir, slotsFolder)) {
		size := disk.Size(slot.dir)
		removed, failure := discard(slot.dir)
		err = errors.Join(err, failure)
		if removed {
			freed += size
		}
	}
	return freed, err
}

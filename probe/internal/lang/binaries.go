package lang

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// keptBinaries bounds the test binaries of one copy. Keeping some lets a compiler skip the link for bytes it has seen.
const keptBinaries = 12

// A Binary is some compiled tests, or the reason why there are none.
type Binary struct {
	Path      string
	Root      string // The copy that it was built in, which its stack traces name.
	Complaint string
}

// A Compiler writes a binary to a file, or brings the one that is there up to date.
type Compiler func(file string) (complaint string, err error)

// Binaries are the most recently used ones in each copy's store. The zero value is ready to use.
type Binaries struct {
	built Memo[string, Binary]
}

// Get returns a binary of the copy as it is. The key holds all else that it depends on. Within one run, equal bytes
// are compiled once.
func (b *Binaries) Get(c *Copy, name string, key []string, compile Compiler) (Binary, error) {
	folder := filepath.Join(c.Store, "binaries", Digest(append(slices.Clip(key), c.State)...))
	build := func() (Binary, error) {
		if err := makeRoom(folder); err != nil {
			return Binary{}, err
		}
		return c.Compile(filepath.Join(folder, name), compile)
	}
	if c.State == "" {
		return build()
	}
	built, err := b.built.Get(folder, build)
	if _, missing := os.Stat(built.Path); err == nil && built.Complaint == "" && missing != nil {
		return build()
	}
	return built, err
}

// Compile puts a binary in a file of the copy's store. A compiler may trust the one that is there by its header, so one
// that a kill cut short or that was damaged since goes first.
func (c *Copy) Compile(file string, compile Compiler) (Binary, error) {
	if sealed, _ := c.ReadFile(file + ".seal"); string(sealed) != seal(file) {
		if err := os.RemoveAll(file); err != nil {
			return Binary{}, err
		}
	}
	if complaint, err := compile(file); err != nil || complaint != "" {
		return Binary{Complaint: complaint}, err
	}
	return Binary{Path: file, Root: c.Root}, c.WriteFile(file+".seal", []byte(seal(file)))
}

// seal describes a file closely enough to tell that it has been written to.
func seal(file string) string {
	info, err := os.Lstat(file)
	if err != nil {
		return "missing"
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// makeRoom makes the folder for a binary, and removes the least recently used ones beside it.
func makeRoom(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	now := time.Now()
	if err := os.Chtimes(dir, now, now); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Dir(dir))
	if err != nil || len(entries) <= keptBinaries {
		return err
	}
	oldest, since := "", now
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(since) {
			oldest, since = filepath.Join(filepath.Dir(dir), entry.Name()), info.ModTime()
		}
	}
	return os.RemoveAll(oldest)
}

// Digest returns a short name that is equal for equal parts.
func Digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))[:16]
}

package kept

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// mostInstalled bounds the walk through dependencies, whose links may lead anywhere.
const mostInstalled = 1_000_000

// notInstalled are the folders among dependencies that tools fill as they run, and those that count by themselves if
// they are in use.
var notInstalled = []string{
	"__pycache__", ".cache", ".git", ".tmp", ".vite", ".vite-temp", ".vitest", ".vitest-cache",
	"dist-packages", "site-packages",
}

// Installed sums up the content of a program, or of a folder of dependencies with all that its links lead to. It is ""
// if that cannot be told. The store remembers the sum for as long as no file has been touched.
func (w *World) Installed(store Store, name string) string {
	return w.installed.Value(name, func() string {
		walk := inventory{checkout: lang.RealPath(w.Checkout), seen: map[string]bool{}}
		if walk.add(".", lang.RealPath(name), true) != nil {
			return ""
		}
		stamps := sha256.New()
		for _, item := range walk.items {
			fmt.Fprintf(stamps, "%q\n", item)
		}
		key := fmt.Sprintf("installed-%x", stamps.Sum(nil))
		record := store.Load(key)
		if record.Digest == "" {
			record.Digest = walk.sum()
			_ = store.Save(key, record) // If that fails, the files are only read again.
		}
		return record.Digest
	})
}

// An inventory lists the files of something installed.
type inventory struct {
	checkout string
	seen     map[string]bool
	items    []item
}

// An item is a file with its stamp, or else an entry that a text describes in full.
type item struct {
	name, file, text string
}

// add lists a file or a folder, given its real path.
func (v *inventory) add(name, file string, isTop bool) error {
	info, err := os.Lstat(file)
	switch {
	case len(v.items) > mostInstalled:
		return errUnknown
	case errors.Is(err, fs.ErrNotExist):
		v.items = append(v.items, item{name: name, text: "missing"})
	case err != nil:
		return err
	case info.Mode().IsRegular():
		v.items = append(v.items, item{name: name, file: file, text: stamp(info)})
	case info.Mode()&fs.ModeSymlink != 0:
		return v.addLink(name, file)
	case info.IsDir() && !v.seen[file] && (isTop || !slices.Contains(notInstalled, info.Name())):
		return v.addFolder(name, file)
	}
	return nil
}

func (v *inventory) addFolder(name, folder string) error {
	v.seen[folder] = true
	entries, err := os.ReadDir(folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = v.add(name+"/"+entries[i].Name(), filepath.Join(folder, entries[i].Name()), false)
	}
	return err
}

// addLink does not follow a link to one of the project's own packages, which a run finds in its copy.
func (v *inventory) addLink(name, link string) error {
	text, err := os.Readlink(link)
	v.items = append(v.items, item{name: name, text: text})
	target, broken := filepath.EvalSymlinks(link)
	rel, inCheckout := lang.Inside(v.checkout, target)
	if err != nil || broken != nil || inCheckout && !lang.InFolder(rel, "node_modules", "site-packages") {
		return err
	}
	return v.add(name, target, false)
}

func (v *inventory) sum() string {
	hash := sha256.New()
	for _, item := range v.items {
		if item.file != "" {
			var err error
			if item.text, err = onDisk(model.Input{Kind: model.Content, Name: item.file}); err != nil {
				return ""
			}
		}
		fmt.Fprintf(hash, "%q %q\n", item.name, item.text)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

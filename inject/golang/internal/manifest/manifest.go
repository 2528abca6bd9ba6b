// Package manifest brings back old versions of dependencies while keeping those that only newer tests need.
package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// Is reports whether a path decides or holds a module's dependencies.
func Is(file string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, path.Base(file)) ||
		strings.Contains("/"+file, "/vendor/")
}

// A Reverter gives the old state of the files for which Is holds.
type Reverter struct {
	Subject, Base inject.Tree
	Source        []string // The paths that are reverted.
	DropNew       bool     // Drops the requirements that only the subject has.
}

// Old returns the state of one of the base's files in the revert.
func (r Reverter) Old(old inject.File) (inject.File, error) {
	file := old.Path
	now, err := inject.Read(r.Subject, file)
	if err != nil || now.Absent {
		return old, err
	}
	if dir, rest, ok := strings.Cut("/"+file, "/vendor/"); ok {
		return r.oldVendored(path.Join(".", dir, "vendor/modules.txt"), rest, now, old)
	}
	if old.Absent || r.vendorStays(path.Dir(file)) {
		return now, nil
	}
	merge := mergeSums
	switch path.Base(file) {
	case "go.mod":
		merge = r.mergeMod
	case "go.work":
		merge = mergeWork
	}
	data, err := merge(now.Data, old.Data)
	if err != nil {
		return now, fmt.Errorf("revert %s: %w", file, err)
	}
	now.Data = withLineEnds(data, now.Data)
	return now, nil
}

// vendorStays reports whether a module's vendor folder changed but is not reverted, so that its versions must stay.
func (r Reverter) vendorStays(dir string) bool {
	list := path.Join(dir, "vendor/modules.txt")
	now, err := r.Subject.ReadFile(list)
	old, _ := r.Base.ReadFile(list)
	return err == nil && !bytes.Equal(now, old) && !slices.Contains(r.Source, list)
}

func withLineEnds(data, like []byte) []byte {
	return []byte(text.File{Data: like}.Insert(0, string(data)).Text)
}

func lines(data []byte) []string {
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
}

func mergeSums(now, old []byte) ([]byte, error) {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(lines(now), lines(old)))))
	if len(all) == len(lines(now)) {
		return now, nil
	}
	return []byte(strings.Join(all, "\n") + "\n"), nil
}

func (r Reverter) mergeMod(nowData, oldData []byte) ([]byte, error) {
	now, errNow := modfile.Parse("go.mod", nowData, nil)
	old, errOld := modfile.Parse("go.mod", oldData, nil)
	err := cmp.Or(errNow, errOld)
	if err != nil {
		return nil, err
	}
	before := modfile.Format(now.Syntax)
	known := map[string]bool{}
	for _, req := range old.Require {
		known[req.Mod.Path] = true
		err = errors.Join(err, now.AddRequire(req.Mod.Path, req.Mod.Version))
	}
	for _, req := range now.Require {
		if r.DropNew && req.Mod.Path != "" && !known[req.Mod.Path] {
			err = errors.Join(err, now.DropRequire(req.Mod.Path))
		}
	}
	for _, x := range now.Exclude {
		if !slices.ContainsFunc(old.Exclude, func(o *modfile.Exclude) bool { return o.Mod == x.Mod }) {
			err = errors.Join(err, now.DropExclude(x.Mod.Path, x.Mod.Version))
		}
	}
	reverted := func(module string) bool { return known[module] || r.DropNew }
	err = errors.Join(err, oldReplacements(now, now.Replace, old.Replace, reverted))
	err = errors.Join(err, oldSettings(now, now.Godebug, old.Godebug))
	now.Cleanup()
	if after := modfile.Format(now.Syntax); !bytes.Equal(before, after) {
		return after, err
	}
	return nowData, err
}

func mergeWork(nowData, oldData []byte) ([]byte, error) {
	now, errNow := modfile.ParseWork("go.work", nowData, nil)
	old, errOld := modfile.ParseWork("go.work", oldData, nil)
	err := cmp.Or(errNow, errOld)
	if err != nil {
		return nil, err
	}
	before := modfile.Format(now.Syntax)
	for _, use := range old.Use {
		err = errors.Join(err, now.AddUse(use.Path, use.ModulePath))
	}
	err = errors.Join(err, oldReplacements(now, now.Replace, old.Replace, func(string) bool { return true }))
	err = errors.Join(err, oldSettings(now, now.Godebug, old.Godebug))
	now.Cleanup()
	if after := modfile.Format(now.Syntax); !bytes.Equal(before, after) {
		return after, err
	}
	return nowData, err
}

// An editor is a go.mod or go.work file.
type editor interface {
	AddReplace(oldPath, oldVersion, newPath, newVersion string) error
	DropReplace(oldPath, oldVersion string) error
	AddGodebug(key, value string) error
	DropGodebug(key string) error
}

func oldReplacements(file editor, now, old []*modfile.Replace, reverted func(module string) bool) (err error) {
	for _, r := range now {
		if reverted(r.Old.Path) && !slices.ContainsFunc(old, func(o *modfile.Replace) bool { return o.Old == r.Old }) {
			err = errors.Join(err, file.DropReplace(r.Old.Path, r.Old.Version))
		}
	}
	for _, r := range old {
		err = errors.Join(err, file.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version))
	}
	return err
}

func oldSettings(file editor, now, old []*modfile.Godebug) (err error) {
	for _, g := range now {
		if !slices.ContainsFunc(old, func(o *modfile.Godebug) bool { return o.Key == g.Key }) {
			err = errors.Join(err, file.DropGodebug(g.Key))
		}
	}
	for _, g := range old {
		err = errors.Join(err, file.AddGodebug(g.Key, g.Value))
	}
	return err
}

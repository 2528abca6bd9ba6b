package lang

import (
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
)

// A Tree is a set of files that can be listed.
type Tree interface {
	inject.Tree
	// Paths returns every file's path, sorted.
	Paths() []string
}

// Over returns a view of a tree with some files laid over it.
func Over(tree Tree, files []inject.File) Tree {
	if len(files) == 0 {
		return tree
	}
	return &overlay{inject.Over(tree, files...), tree, files}
}

type overlay struct {
	inject.Tree
	under Tree
	files []inject.File
}

func (o overlay) Paths() []string {
	paths := slices.Clone(o.under.Paths())
	for _, f := range o.files {
		switch i, found := slices.BinarySearch(paths, f.Path); {
		case found && f.Absent:
			paths = slices.Delete(paths, i, i+1)
		case !found && !f.Absent:
			paths = slices.Insert(paths, i, f.Path)
		}
	}
	return paths
}

// Below returns the paths under a folder, at any depth. The root is ".".
func Below(paths []string, dir string) []string {
	if dir == "." {
		return paths
	}
	from, _ := slices.BinarySearch(paths, dir+"/")
	to, _ := slices.BinarySearch(paths, dir+"0") // '0' follows '/'.
	return paths[from:to]
}

// Nearest returns the closest folder at or above dir that holds one of the named files.
func Nearest(tree inject.Tree, dir string, names ...string) (string, bool) {
	for ; ; dir = path.Dir(dir) {
		for _, name := range names {
			if _, ok := tree.Mode(path.Join(dir, name)); ok {
				return dir, true
			}
		}
		if dir == "." {
			return "", false
		}
	}
}

// InFolder reports whether one of the folders on a file's path has one of the names.
func InFolder(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(part string) bool {
		return slices.Contains(names, part)
	})
}

// PutBack returns the defect that gives a change's source files their old content, whole.
func PutBack(tree inject.Tree, change Change) (inject.Defect, error) {
	var old []inject.File
	for _, path := range change.Source {
		file, err := inject.Read(change.Base, path)
		if err != nil {
			return inject.Defect{}, err
		}
		old = append(old, file)
	}
	edits, err := inject.Rewrite(tree, old...)
	return inject.Defect{Kind: "revert", Edits: edits}, err
}

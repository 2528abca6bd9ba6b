package source

import (
	"context"
	_ "embed" // For the scripts.
	"slices"

	"github.com/guardprobe/guardprobe/inject/js"
)

//go:embed tests.js
var testsScript string

// A File is what a file declares to its runner.
type File struct {
	Tests []*Test
	Hooks [][2]int // The first and the last line of each.
}

// InHook reports whether a line is in one of the file's hooks.
func (f *File) InHook(line int) bool {
	return slices.ContainsFunc(f.Hooks, func(hook [2]int) bool { return hook[0] <= line && line <= hook[1] })
}

// A Test is one call that declares a test, or the rows of one.
type Test struct {
	Name          string
	Titles        []Title
	Offset        int // Negative if it stands for the whole file.
	Line, EndLine int
	Heads         []int    // The lines of the statements around it, and its own.
	Nests         bool     // It may have subtests.
	Strings       []string // The titles that those may have.
}

// Read finds the tests of those files that it has not read yet, in one process.
func (x *Index) Read(ctx context.Context, parser js.Parser, files ...string) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	var sources []js.Source
	for _, file := range files {
		if x.files[file] != nil || !js.IsCode(file) {
			continue
		}
		if data, err := x.tree.ReadFile(file); err == nil {
			sources = append(sources, js.NewSource(file, data))
		}
	}
	if sources == nil {
		return nil
	}
	var read []*File
	err := parser.Run(ctx, testsScript+"const main = eachSource(listTests);", sources, &read)
	for i, file := range read {
		if file == nil { // The runner decides whether the file is broken, so it stands as one test.
			whole := &Test{Name: "*", Titles: []Title{{Parts: []string{"", ""}}}, Offset: -1, Line: 1, Nests: true}
			file = &File{Tests: []*Test{whole}}
		}
		x.files[sources[i].Path] = file
	}
	return err
}

// File returns a file that has been read, or an empty one.
func (x *Index) File(file string) *File {
	x.mu.Lock()
	defer x.mu.Unlock()
	if f := x.files[file]; f != nil {
		return f
	}
	return &File{}
}

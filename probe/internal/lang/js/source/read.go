package source

import (
	"cmp"
	"context"
	_ "embed" // For the scripts.

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang/titled"
)

//go:embed tests.js
var testsScript string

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
	var read []*titled.File
	err := parser.Run(ctx, testsScript+"const main = eachSource(listTests);", sources, &read)
	for i, file := range read {
		if file == nil { // The runner decides whether the file is broken, so it stands as one test.
			file = titled.Unread()
		}
		x.files[sources[i].Path] = file
	}
	return err
}

// File returns a file that has been read, or an empty one.
func (x *Index) File(file string) *titled.File {
	x.mu.Lock()
	defer x.mu.Unlock()
	return cmp.Or(x.files[file], &titled.File{})
}

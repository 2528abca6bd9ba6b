package revert

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// embedded returns the files that a declaration's go:embed patterns need and that the revert removes.
// A pattern that still matches another changed file, or that the base has too, needs nothing.
func (c Change) embedded(d *source.Decl, files []inject.File) []string {
	var lost []string
	for _, directive := range source.Directives(d.Doc) {
		patterns, ok := strings.CutPrefix(directive, "//go:embed ")
		if !ok {
			continue
		}
		old, _ := c.Base.ReadFile(d.File.Path)
		for pattern := range strings.FieldsSeq(patterns) {
			pattern = path.Join(path.Dir(d.File.Path), strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
			stays := func(f inject.File) bool { return !f.Absent && embeds(pattern, f.Path) }
			if slices.ContainsFunc(files, stays) || bytes.Contains(old, []byte(directive)) {
				continue
			}
			for _, f := range files {
				if embeds(pattern, f.Path) {
					lost = append(lost, f.Path)
				}
			}
		}
	}
	return lost
}

// embeds reports whether a pattern matches a file or one of its folders.
func embeds(pattern, file string) bool {
	matches, _ := path.Match(pattern, file)
	return matches || strings.Contains(file, "/") && embeds(pattern, path.Dir(file))
}

// lostEmbeds returns a fault for each test-side variable whose embedded files are gone.
func (s *suite) lostEmbeds(files []inject.File) (faults []plan.Fault) {
	for _, d := range s.decls {
		if len(s.embedded(d, files)) > 0 {
			faults = append(faults, plan.Fault{File: d.File.Path, Offset: d.Span.Start, Message: "go:embed finds no file"})
		}
	}
	return faults
}

package revert

import (
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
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
		for pattern := range strings.FieldsSeq(patterns) {
			pattern = path.Join(path.Dir(d.File.Path), strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
			stays := func(f inject.File) bool { return !f.Absent && embeds(pattern, f.Path) }
			if slices.ContainsFunc(files, stays) || c.baseEmbeds(d, directive) {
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

// baseEmbeds reports whether the base's file has the same directive, which shows that old files satisfy it.
func (c Change) baseEmbeds(d *source.Decl, directive string) bool {
	data, err := c.Base.ReadFile(d.File.Path)
	return err == nil && strings.Contains(string(data), directive)
}

// embeds reports whether a pattern matches a file or one of its folders.
func embeds(pattern, file string) bool {
	matches, _ := path.Match(pattern, file)
	return matches || strings.Contains(file, "/") && embeds(pattern, path.Dir(file))
}

// lostEmbeds removes the test-side variables whose embedded files are gone, and reports those that must stay.
func (s *suite) lostEmbeds(files []inject.File, remove func(*source.Decl) bool) (stuck []Problem) {
	for _, d := range s.decls {
		if len(s.embedded(d, files)) > 0 && !remove(d) {
			stuck = append(stuck, Problem{File: d.File.Path, Offset: d.Span.Start, Message: "go:embed finds no file"})
		}
	}
	return stuck
}

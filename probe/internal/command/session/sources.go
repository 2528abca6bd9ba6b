package session

import (
	"unicode/utf8"

	"github.com/guardprobe/guardprobe/report"
)

// maxSource is the size of the largest file whose text a report holds.
const maxSource = 1 << 20

// KeepSources puts the subject's text of the files that the report names into it. What git ignores stays out,
// since a report is passed around.
func (s *Session) KeepSources(r *report.Report) {
	if s.measured == nil {
		return
	}
	named := map[string]bool{}
	for _, g := range r.Guards {
		named[g.File] = true
		for _, a := range g.Assertions {
			named[a.File] = true
		}
		for _, t := range g.Trials {
			named[t.Defect.File] = true
		}
	}
	for _, f := range r.Findings {
		named[f.File] = true
		if f.Defect != nil {
			named[f.Defect.File] = true
		}
	}
	r.Sources = map[string]string{}
	for file := range named {
		data, err := s.measured.ReadFile(file)
		if err == nil && !s.measured.Ignored(file) && len(data) <= maxSource && utf8.Valid(data) {
			r.Sources[file] = string(data)
		}
	}
}

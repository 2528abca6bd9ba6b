// Package github writes a report's findings as the workflow commands that GitHub Actions turns into annotations.
package github

import (
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

// GitHub shows ten annotations of each level from one step, and cuts a long message short.
const (
	shownPerLevel = 10
	maxMessage    = 4000
)

var (
	data     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Write writes one line for each finding that is neither approved nor known, errors first.
func Write(w io.Writer, r *report.Report) error {
	var out strings.Builder
	counts := map[string]int{}
	for _, f := range text.Ranked(r) {
		if !f.Counts() {
			continue
		}
		level := "warning"
		if text.Fails(r, f) {
			level = "error"
		}
		counts[level]++
		command(&out, level, "guardprobe: "+string(f.Kind), place(f), text.Body(f))
	}
	if r.Exit != report.ExitVerified && r.Exit != report.ExitFindings {
		command(&out, "error", "guardprobe: "+text.Outcome(r), "", text.Tally(r)+"\n"+text.Closing(r))
	}
	if counts["error"] > shownPerLevel || counts["warning"] > shownPerLevel {
		command(
			&out,
			"notice",
			"guardprobe",
			"",
			fmt.Sprintf("GitHub shows only some of the %s and %s. The step's log has all.",
				text.Count(counts["error"], "error"), text.Count(counts["warning"], "warning")),
		)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func command(out *strings.Builder, level, title, place, message string) {
	line := fmt.Sprintf(
		"%s %stitle=%s::%s",
		level,
		place,
		property.Replace(text.Printable(title)),
		data.Replace(text.Cut(text.Log(message), maxMessage)),
	)
	out.WriteString("::" + text.Inert(line) + "\n")
}

func place(f report.Finding) string {
	if !fs.ValidPath(f.File) {
		return ""
	}
	return fmt.Sprintf("file=%s,line=%d,", property.Replace(text.Printable(f.File)), max(f.Line, 1))
}

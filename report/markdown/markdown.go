// Package markdown writes a report for a pull-request comment or a job summary.
package markdown

import (
	"fmt"
	"io"
	"strings"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

// A comment holds 65,536 characters. The rest is room for the last lines, and for a marker that a bot may add.
const maxBytes = 64_000

// So many findings are shown with their evidence, in at most half of the room. Others take a line each.
const shownInFull = 20

// shownNotes bounds the notes and the proven guards, which come before the findings.
const shownNotes = 10

// Write writes the outcome, then the findings, the most pressing first, as far as they fit in a comment.
// Those known from the baseline are only counted.
func Write(w io.Writer, r *report.Report) error {
	var out strings.Builder
	out.WriteString(header(r))
	standing, left := "", 0
	for i, f := range text.Ranked(r) {
		if f.Known && !f.Approved {
			continue
		}
		if left > 0 {
			left++
			continue
		}
		entry := ""
		if text.Standing(f) != standing {
			standing = text.Standing(f)
			entry = "### " + headings[standing] + "\n\n"
		}
		if i < shownInFull && out.Len() < maxBytes/2 && f.Counts() && f.Kind != report.KindUnprovenAssertion {
			entry += full(r, f)
		} else {
			entry += "- " + headline(f) + "\n"
		}
		if out.Len()+len(entry) > maxBytes {
			left++
		} else {
			out.WriteString(entry)
		}
	}
	if left > 0 {
		fmt.Fprintf(
			&out,
			"\n**%s did not fit here.** The HTML and JSON reports have all.\n",
			text.Count(left, "more finding"),
		)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

var headings = map[string]string{"error": "Errors", "warning": "Warnings", "approved": "Approved"}

func header(r *report.Report) string {
	out := fmt.Sprintf(
		"## guardprobe %s: %s\n\n%s\n\n",
		prose(r.Command),
		text.Outcome(r),
		strings.TrimSpace(text.Closing(r)+" "+text.Tally(r)),
	)
	if r.Base != nil {
		out += fmt.Sprintf("Comparing %s with %s.\n\n", code(text.Tree(r.Subject)), code(text.Tree(*r.Base)))
	}
	var proven, notes []string
	for _, g := range r.Guards {
		if r.Fix != nil && g.Verdict == report.Proven {
			proven = append(proven, code(text.Label(g))+" is "+prose(text.Verdict(g)))
		}
	}
	for _, note := range r.Notes {
		notes = append(notes, "Note: "+prose(note))
	}
	return out + list(proven) + list(notes)
}

func list(items []string) string {
	out := ""
	for i, item := range items {
		if i == shownNotes || len(out) > maxBytes/8 {
			return fmt.Sprintf("%s- and %d more\n\n", out, len(items)-i)
		}
		out += "- " + item + "\n"
	}
	if out != "" {
		out += "\n"
	}
	return out
}

func headline(f report.Finding) string {
	place := string(f.Kind)
	if f.File != "" {
		place = text.Place(f.File, f.Line)
	}
	return code(place) + " " + prose(text.Headline(f))
}

func full(r *report.Report, f report.Finding) string {
	_, middle, cure := text.Parts(f)
	out := "#### " + headline(f) + "\n\n"
	if len(middle) > 0 {
		out += "**Seen:** " + prose(strings.Join(middle, " ")) + "\n\n"
	}
	if f.Defect != nil && f.Defect.Diff != "" {
		out += block("diff", strings.Join(text.Brief(f.Defect.Diff), "\n"))
	}
	if f.Output != "" {
		out += "<details><summary>Output</summary>\n\n" + block("text", f.Output) + "</details>\n\n"
	}
	if cure != "" {
		out += "**Next:** " + prose(cure) + "\n\n"
	}
	if r.Command == "review" && text.Fails(r, f) {
		out += "To accept it as it is: " + code("--approve "+f.ID) + "\n\n"
	}
	return out
}

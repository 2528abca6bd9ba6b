// Package html writes a report as one page that needs no network.
//
// The page's content security policy allows only its own script and style. Its search and filters cover the whole
// report, while its lists are drawn 100 rows at a time. The source is that of the tree which was measured. Files that
// git ignores, that are over 1 MiB or that are not UTF-8 are left out, and a review shows the source only of tests that
// it audited, since the others may be the base's.
package html

import (
	"crypto/sha256"
	_ "embed" // The page's parts are files of their own.
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed evidence.js
	evidenceScript string
	//go:embed lists.js
	listScript string
)

type finding struct {
	report.Finding
	Standing string `json:"standing"`
}

type guard struct {
	report.Guard
	Label     string `json:"label"`
	OnSubject bool   `json:"onSubject"`
}

// data is what the page's script draws from. The script makes text nodes of it and never markup.
type data struct {
	Command  string            `json:"command"`
	Findings []finding         `json:"findings"`
	Guards   []guard           `json:"guards"`
	Sources  map[string]string `json:"sources"`
}

// Write writes the page. The source of tests comes from r.Sources; without it, assertions are listed instead.
func Write(w io.Writer, r *report.Report) error {
	page, err := template.New("page").Funcs(template.FuncMap{"printable": text.Printable, "tree": text.Tree}).Parse(markup)
	if err != nil {
		return err
	}
	// A browser turns CRLF into LF before it takes the digest, and a checkout of these files may have either.
	style, script := strings.ReplaceAll(style, "\r", ""), strings.ReplaceAll(evidenceScript+listScript, "\r", "")
	return page.Execute(w, map[string]any{
		"Report": r, "Outcome": text.Outcome(r), "Tally": text.Tally(r), "Closing": text.Closing(r), "Data": dataOf(r),
		"Style": template.CSS(style), "Script": template.JS(script),
		"Policy": fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'; "+
			"require-trusted-types-for 'script'; trusted-types 'none'", digest(style), digest(script)),
	})
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func dataOf(r *report.Report) data {
	d := data{r.Command, []finding{}, []guard{}, map[string]string{}}
	keep := func(file string) {
		if source, ok := r.Sources[file]; ok {
			d.Sources[file] = source
		}
	}
	for _, f := range text.Ranked(r) {
		d.Findings = append(d.Findings, finding{f, text.Standing(f)})
	}
	for _, g := range r.Guards {
		d.Guards = append(d.Guards, guard{g, text.Label(g), text.OnSubject(r, g)})
		keep(g.File)
		for _, a := range g.Assertions {
			keep(a.File)
		}
	}
	return d
}

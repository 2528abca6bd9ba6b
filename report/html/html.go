// Package html writes a report as one page that needs no network.
//
// The page's content security policy allows only its own script and style. Its search and filters cover the whole
// report, while its lists are drawn 100 rows at a time. The source is that of the tree which was measured. Files that
// git ignores, that are over 1 MiB or that are not UTF-8 are left out, and a review shows the source only of tests that
// it audited, since the others may be the base's.
package html

import (
	"crypto/sha256"
	"embed"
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
	//go:embed *.js
	scripts embed.FS
)

// parts make up the page's one script, in this order.
var parts = []string{"view.js", "code.js", "evidence.js", "search.js", "lists.js", "address.js", "page.js"}

// Write writes the page. The source of tests comes from r.Sources; without it, assertions are listed instead.
func Write(w io.Writer, r *report.Report) error {
	page, err := template.New("page").Funcs(template.FuncMap{"printable": text.Printable, "tree": text.Tree}).Parse(markup)
	if err != nil {
		return err
	}
	var joined strings.Builder
	for _, name := range parts {
		part, err := scripts.ReadFile(name)
		if err != nil {
			return err
		}
		joined.Write(part)
	}
	// A browser turns CRLF into LF before it takes the digest, and a checkout of these files may have either.
	style, script := strings.ReplaceAll(style, "\r", ""), strings.ReplaceAll(joined.String(), "\r", "")
	return page.Execute(w, map[string]any{
		"Report": r, "Headline": headline(r), "Tone": tone(r), "Data": dataOf(r),
		"Tally": text.Tally(r), "Closing": text.Closing(r),
		"Style": template.CSS(style), "Script": template.JS(script),
		"Policy": fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'; "+
			"require-trusted-types-for 'script'; trusted-types 'none'", digest(style), digest(script)),
	})
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

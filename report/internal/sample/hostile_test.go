package sample_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	dom "golang.org/x/net/html"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/github"
	"github.com/guardprobe/guardprobe/report/html"
	"github.com/guardprobe/guardprobe/report/internal/sample"
	"github.com/guardprobe/guardprobe/report/junit"
	"github.com/guardprobe/guardprobe/report/markdown"
	"github.com/guardprobe/guardprobe/report/sarif"
	"github.com/guardprobe/guardprobe/report/stryker"
	"github.com/guardprobe/guardprobe/report/terminal"
)

// Each text holds the word canary, which must come through.
var hostile = []string{
	`canary</script><blink onclick="x()"><!--`, "canary]]></failure><blink/>&bad;", "canary\x00\x01\x1b[2J\u009b\u202e\xff\ufffe",
	"@canary #12 GH-3 a/b#4 deadbeef1 :smile: www.example.com https://example.com a@example.com",
	"[canary](x) ![a](b) *a* _b_ ~~c~~ $d$ | e |\n|-|\n# f\n> g\n1. h\n---", "canary`\n```\n<blink>\n````\n~~~\n`` @x\\", "`canary",
	"canary" + strings.Repeat("`", 200) + "\n</details><blink>", "::warning::canary\n::error::a\r::error::b\n \u200b::error::c",
	"canary ##[error]a ##vso[task.complete]", "canary,line=9::%0A::error::%s", "canary:/ ?#%zz{0}", strings.Repeat("canary é", 1000),
}

func TestOtherPeoplesTextStaysTextInEveryFormat(t *testing.T) {
	onTerminal := func(write func(io.Writer, *report.Report, terminal.Options) error) func(io.Writer, *report.Report) error {
		return func(w io.Writer, r *report.Report) error { return write(w, r, terminal.Options{Verbose: true}) }
	}
	formats := map[string]struct {
		write func(io.Writer, *report.Report) error
		check func(*testing.T, string)
	}{
		"terminal": {onTerminal(terminal.Write), checkLog},
		"explain":  {onTerminal(terminal.Explain), checkLog},
		"github":   {github.Write, checkAnnotations},
		"markdown": {markdown.Write, checkMarkdown},
		"junit":    {junit.Write, checkXML},
		"html":     {html.Write, checkPage},
		"sarif":    {sarif.Write, checkSARIF},
		"stryker":  {stryker.Write, func(t *testing.T, out string) { decode(t, out, new(any)) }},
	}
	for name, format := range formats {
		t.Run(name, func(t *testing.T) {
			for _, s := range hostile {
				out := sample.Written(t, format.write, sample.Hostile(s))
				if !strings.Contains(out, "canary") || !utf8.ValidString(out) {
					t.Error("the text is lost, or is not UTF-8")
				}
				format.check(t, out)
				if t.Failed() {
					t.Fatalf("with the text %.200q", s)
				}
			}
		})
	}
}

func checkLog(t *testing.T, out string) {
	for line := range strings.SplitSeq(out, "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, " \t\u200b"), "::") || strings.Contains(line, "##[") || strings.Contains(line, "##vso[") {
			t.Errorf("a runner would obey %q", line)
		}
		if strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) || r == '\u202e' }) {
			t.Errorf("a terminal would obey %q", line)
		}
	}
}

func checkAnnotations(t *testing.T, out string) {
	command := regexp.MustCompile(`^::(error|warning) (file=[^,:]+,line=\d+,)?title=[^,:]+::`)
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if len(lines) != 3 {
		t.Errorf("three findings count, and there are %d lines", len(lines))
	}
	for _, line := range lines {
		if !command.MatchString(line) || strings.Contains(line, "%0A::") {
			t.Errorf("not one command: %q", line)
		}
		checkLog(t, line[2:])
	}
}

func checkMarkdown(t *testing.T, out string) {
	checkLog(t, out)
	var rendered strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe())).Convert([]byte(out), &rendered); err != nil {
		t.Fatal(err)
	}
	linked := regexp.MustCompile(`[@#$]|GH-3|deadbeef|:smile:|example`)
	for n := range parse(t, rendered.String(), "h2 h3 h4 p ul li strong code pre details summary").Descendants() {
		if n.Type == dom.TextNode && n.Parent.Data != "code" && linked.MatchString(n.Data) {
			t.Errorf("a forge would act on %q", n.Data)
		}
	}
	if n := strings.Count(rendered.String(), "<h3>"); n != 3 {
		t.Errorf("%d of the three sections are left", n)
	}
}

func checkPage(t *testing.T, out string) {
	var scripts []string
	for n := range parse(t, out, "meta title style header div p b button h1 h2 noscript main search input section footer script").Descendants() {
		if n.Type == dom.ElementNode && n.Data == "script" {
			scripts = append(scripts, n.FirstChild.Data)
		}
	}
	if len(scripts) != 2 {
		t.Fatalf("the page has %d scripts, not its data and its code", len(scripts))
	}
	decode(t, scripts[0], new(any))
}

// parse reads HTML that may hold only the allowed elements.
func parse(t *testing.T, markup, allowed string) *dom.Node {
	root, err := dom.Parse(strings.NewReader(markup))
	if err != nil {
		t.Fatal(err)
	}
	for n := range root.Descendants() {
		if n.Type == dom.CommentNode || n.Type == dom.ElementNode && !slices.Contains(strings.Fields("html head body "+allowed), n.Data) {
			t.Errorf("the text became <%s>", n.Data)
		}
	}
	return root
}

func checkXML(t *testing.T, out string) {
	for decoder := xml.NewDecoder(strings.NewReader(out)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "blink" {
			t.Error("the text became an element")
		}
	}
}

func checkSARIF(t *testing.T, out string) {
	var log struct {
		Runs []struct {
			Results []struct {
				Message   struct{ Text string }
				Locations []struct {
					PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
				}
			}
		}
	}
	decode(t, out, &log)
	markup := regexp.MustCompile(`(^|[^\\])\[|(^|[^{])\{0`)
	for _, result := range log.Runs[0].Results {
		if markup.MatchString(result.Message.Text) {
			t.Errorf("a link or a placeholder in %q", result.Message.Text)
		}
		uri := result.Locations[0].PhysicalLocation.ArtifactLocation.URI
		if u, err := url.Parse(uri); err != nil || u.Scheme+u.Host+u.RawQuery+u.Fragment != "" || strings.Contains(uri, " ") {
			t.Errorf("%q is not a relative path", uri)
		}
	}
}

func decode(t *testing.T, out string, into any) {
	if err := json.Unmarshal([]byte(out), into); err != nil {
		t.Fatal(err)
	}
}

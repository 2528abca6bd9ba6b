package guardfile

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// The YAML scanner loses tabs and trailing spaces that belong to a value, and quoted source code is full of them.
// They pass through it as these noncharacters, which Unicode sets aside for such private use.
const (
	hiddenTab   = "\uFDD0"
	hiddenSpace = "\uFDD1"
)

var (
	// The group ends at the column that the block's lines must be indented past.
	blockStart   = regexp.MustCompile(`^( *(?:- +)*)(?:-|[^\s#][^#]*:)\s+(?:&\S+\s+)?[|>][-+1-9]*(?:\s+#.*|\s*)$`)
	doubleQuoted = regexp.MustCompile(`(?:^|[-:,\[{])\s*(?:&\S+\s+)?("(?:[^"\\]|\\.)*")`)
	showBlanks   = strings.NewReplacer(hiddenTab, "\t", hiddenSpace, " ")
)

// hideBlanks joins lines, with the blanks hidden that block text and double-quoted text would lose.
func hideBlanks(lines []string) string {
	out := make([]string, len(lines))
	parent := -1 // The column of the key whose block text is being read.
	for i, line := range lines {
		body := strings.TrimLeft(line, " ")
		switch {
		case body == "":
		case parent >= 0 && len(line)-len(body) > parent:
			line = strings.ReplaceAll(line, "\t", hiddenTab)
			if strings.HasSuffix(line, " ") {
				line = line[:len(line)-1] + hiddenSpace
			}
		default:
			parent = -1
			if m := blockStart.FindStringSubmatch(line); m != nil {
				parent = len(m[1])
			}
			line = hideQuotedTabs(line)
		}
		out[i] = line
	}
	return strings.Join(out, "\n")
}

func hideQuotedTabs(line string) string {
	if !strings.Contains(line, "\t") {
		return line
	}
	var out strings.Builder
	at := 0
	for _, m := range doubleQuoted.FindAllStringSubmatchIndex(line, -1) {
		out.WriteString(line[at:m[2]] + strings.ReplaceAll(line[m[2]:m[3]], "\t", hiddenTab))
		at = m[3]
	}
	return out.String() + line[at:]
}

// typed returns the text of a scalar's token. Only its origin keeps the tabs within unquoted text.
func typed(t *token.Token) string {
	origin := strings.Trim(t.Origin, " \t\n")
	if t.Type != token.SingleQuoteType && t.Type != token.DoubleQuoteType &&
		strings.ReplaceAll(origin, "\t", "") == t.Value {
		return showBlanks.Replace(origin)
	}
	return showBlanks.Replace(t.Value)
}

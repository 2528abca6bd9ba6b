package outline

import (
	"regexp/syntax"
	"strings"
)

// examples returns a text, and, if it reads as a regular expression, a text that it matches.
func examples(banned string) []string {
	parsed, err := syntax.Parse(banned, syntax.Perl)
	if err != nil {
		return []string{banned}
	}
	var match strings.Builder
	writeMatch(&match, parsed.Simplify())
	if match.Len() == 0 || match.String() == banned || !strings.ContainsAny(banned, `\[(|*+`) {
		return []string{banned}
	}
	return []string{banned, match.String()}
}

func writeMatch(out *strings.Builder, re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		out.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			if re.Rune[i+1] >= ' ' || i == len(re.Rune)-2 {
				out.WriteRune(min(max(re.Rune[i], ' '), re.Rune[i+1]))
				break
			}
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteByte('.')
	case syntax.OpConcat:
		for _, part := range re.Sub {
			writeMatch(out, part)
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		writeMatch(out, re.Sub[0])
	}
}

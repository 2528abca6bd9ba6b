package guardfile

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on a guard file.
const (
	maxSize     = 1 << 20  // Bytes in the file.
	maxExpanded = 16 << 20 // Bytes once every alias is written out.
	maxDepth    = 32       // Lists and mappings within each other.
	maxKeys     = 1000     // Keys in one mapping. The parser's time grows with the square of it.
	maxTokens   = 50_000   // Keys, values and punctuation, which is enough for some 2,000 guards.
)

const quoteIt = "if it is text, quote it"

var top = position{1, 1}

// decodeText returns the file as UTF-8, with its own line ends and no byte-order mark.
func decodeText(data []byte) (string, error) {
	if len(data) > maxSize {
		return "", top.errorf("the file is larger than %d MiB; move long defects into patch files", maxSize>>20)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", top.errorf("%v; save the file as UTF-8", err)
	}
	text := string(decoded)
	for i, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD") {
			before := text[:i]
			at := position{
				strings.Count(before, "\n") + 1,
				utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
			}
			return "", at.errorf("byte 0x%02X is not UTF-8 text; save the file as UTF-8", text[i])
		}
	}
	return text, nil
}

var toLF = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parseYAML returns the one document in text, which is a null node if there is none.
func parseYAML(text string) (root *node, err error) {
	defer func() {
		if recover() != nil { // The parser panics on some broken input.
			root, err = nil, top.errorf("the file is not valid YAML; check its brackets, quotes and indentation")
		}
	}()
	lines := strings.Split(toLF.Replace(text), "\n")
	tokens := lexer.Tokenize(hideBlanks(lines))
	if err := checkTokens(tokens, lines); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxError(err, lines)
	}
	var body ast.Node
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			return nil, secondDocument(doc.Body.GetToken())
		}
		body = doc.Body
	}
	return resolve(body)
}

func secondDocument(t *token.Token) error {
	return positionOf(t).errorf("a second YAML document starts here; remove the --- or ... line above and merge the two")
}

func positionOf(t *token.Token) position {
	if t == nil || t.Position == nil {
		return top
	}
	return position{max(t.Position.Line, 1), max(t.Position.Column, 1)}
}

// checkTokens refuses what the parser would misread, explain badly or take long over.
func checkTokens(tokens token.Tokens, lines []string) error {
	var s shape
	started, ended := false, false
	for _, t := range tokens {
		switch t.Type {
		case token.CommentType:
			continue
		case token.DocumentHeaderType, token.DocumentEndType:
			ended = started
			continue
		case token.TagType:
			return positionOf(t).errorf("YAML reads a value that starts with ! as a tag; quote it, as in \"! grep ...\"")
		case token.MappingKeyType:
			return positionOf(t).errorf("YAML reads ? as the start of a key; %s", quoteIt)
		case token.InvalidType:
			return explain(t, t.Error, lines)
		}
		if ended {
			return secondDocument(t)
		}
		started = started || !strings.HasPrefix(lineAt(lines, positionOf(t)), "%")
		if err := s.add(t); err != nil {
			return err
		}
	}
	return nil
}

// A shape follows the nesting of a token stream.
type shape struct {
	tokens, brackets int
	blocks           []block
}

// A block is a list or mapping that is nested by indentation.
type block struct {
	column, keys int
}

func (s *shape) add(t *token.Token) error {
	at := positionOf(t)
	s.tokens++
	if s.tokens > maxTokens {
		return at.errorf(
			"the file has more than %d keys, values and punctuation marks; split it, and name each part with --config",
			maxTokens,
		)
	}
	switch {
	case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
		s.brackets++
	case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
		s.brackets = max(s.brackets-1, 0)
	case s.brackets > 0:
	case t.Type == token.SequenceEntryType:
		s.enter(at.column).keys = 0
	case t.NextType() == token.MappingValueType:
		b := s.enter(at.column)
		b.keys++
		if b.keys > maxKeys {
			return at.errorf("a mapping has more than %d keys; remove some", maxKeys)
		}
	}
	if s.brackets+len(s.blocks) > maxDepth {
		return at.errorf("lists and mappings nest more than %d deep; %s", maxDepth, quoteIt)
	}
	return nil
}

func (s *shape) enter(column int) *block {
	for len(s.blocks) > 0 && s.blocks[len(s.blocks)-1].column > column {
		s.blocks = s.blocks[:len(s.blocks)-1]
	}
	if len(s.blocks) == 0 || s.blocks[len(s.blocks)-1].column < column {
		s.blocks = append(s.blocks, block{column: column})
	}
	return &s.blocks[len(s.blocks)-1]
}

func lineAt(lines []string, at position) string {
	return lines[min(at.line, len(lines))-1]
}

func syntaxError(err error, lines []string) error {
	if e, ok := errors.AsType[yaml.Error](err); ok {
		return explain(e.GetToken(), e.GetMessage(), lines)
	}
	return explain(nil, err.Error(), lines)
}

var misplacedNBSP = regexp.MustCompile(`^[ -]*(\w+:)?\x{A0}`)

// explain adds the likeliest cure to a message of the parser.
func explain(t *token.Token, message string, lines []string) error {
	at := positionOf(t)
	line := lineAt(lines, at)
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	nbsp := slices.IndexFunc(lines, misplacedNBSP.MatchString)
	switch {
	case strings.Contains(indent, "\t") || strings.Contains(message, "tab character") || strings.Contains(message, "'\t'"):
		return at.errorf("YAML allows no tab here; indent with spaces")
	case strings.HasPrefix(line, "```"):
		return at.errorf("this is a Markdown fence, not YAML; remove the lines that start with ```")
	case nbsp >= 0:
		return position{nbsp + 1, 1}.errorf("this line has a no-break space, as pasted text may; type a plain space instead")
	case strings.Contains(message, "escape"):
		return at.errorf("%s; put text with backslashes in single quotes", message)
	}
	return at.errorf("%s; check the indentation, and if a value is text with YAML's punctuation in it, quote it", message)
}

package source

import (
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"strings"
)

// Tokens returns a form of some code that is the same whatever its comments and layout are.
func Tokens(code string) string {
	var scan scanner.Scanner
	scan.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	var out strings.Builder
	separators := ""
	for {
		_, tok, text := scan.Scan()
		switch tok {
		case token.EOF:
			return out.String()
		case token.SEMICOLON, token.COMMA:
			separators += tok.String()
			continue
		case token.RPAREN, token.RBRACE, token.RBRACK:
			separators = ""
		}
		out.WriteString(separators + cmp.Or(text, tok.String()) + " ")
		separators = ""
	}
}

// Directives returns the comments that instruct the compiler.
func Directives(groups ...*ast.CommentGroup) []string {
	var found []string
	for _, group := range groups {
		if group == nil {
			continue
		}
		for _, c := range group.List {
			instructs := strings.HasPrefix(c.Text, "//go:") || strings.HasPrefix(c.Text, "//export ")
			if instructs && !strings.HasPrefix(c.Text, "//go:generate") && !strings.HasPrefix(c.Text, "//go:fix") {
				found = append(found, strings.TrimSpace(c.Text))
			}
		}
	}
	return found
}

// Qualifiers returns the names before a dot that the file does not declare. Every use of an import is among them.
func Qualifiers(n ast.Node) (found []*ast.Ident) {
	for _, selector := range Nodes[*ast.SelectorExpr](n) {
		if id, ok := selector.X.(*ast.Ident); ok && id.Obj == nil {
			found = append(found, id)
		}
	}
	return found
}

// QualifierSet returns the names of a node's qualifiers.
func QualifierSet(n ast.Node) map[string]bool {
	set := map[string]bool{}
	for _, id := range Qualifiers(n) {
		set[id.Name] = true
	}
	return set
}

// Nodes returns the nodes of one type in some code, in order.
func Nodes[T ast.Node](code ast.Node) (found []T) {
	for n := range ast.Preorder(code) {
		if wanted, ok := n.(T); ok {
			found = append(found, wanted)
		}
	}
	return found
}

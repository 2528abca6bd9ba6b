package marker

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/cfg"

	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
)

// A list is a run of statements: a block, the body of a clause, or the if after an else.
type list struct {
	*placer
	stmts      []ast.Stmt
	start, end token.Pos
	elseIf     bool
}

func (p *placer) block(b *ast.BlockStmt) list { return list{p, b.List, b.Lbrace + 1, b.Rbrace, false} }

// shell returns the outermost lists within a node, and the node's tokens without them.
func (p *placer) shell(root ast.Node) (string, []list) {
	var lists []list
	ast.Inspect(root, func(n ast.Node) bool {
		if n == nil || slices.ContainsFunc(lists, func(l list) bool { return l.start <= n.Pos() && n.Pos() < l.end }) {
			return false
		}
		switch n := n.(type) {
		case *ast.BlockStmt:
			if !slices.ContainsFunc(n.List, isClause) {
				lists = append(lists, p.block(n))
			}
		case *ast.CaseClause:
			lists = append(lists, list{p, n.Body, n.Colon + 1, n.End(), false})
		case *ast.CommClause:
			lists = append(lists, list{p, n.Body, n.Colon + 1, n.End(), false})
		case *ast.IfStmt:
			if next, ok := n.Else.(*ast.IfStmt); ok {
				lists = append(lists, list{p, []ast.Stmt{next}, next.Pos(), next.End(), true})
			}
		}
		return true
	})
	slices.SortFunc(lists, func(a, b list) int { return int(a.start - b.start) })
	f := p.file
	rest, text := f.Span(root), ""
	for _, l := range lists {
		text += f.Text(source.Span{Start: rest.Start, End: f.Offset(l.start)}) + " _ "
		rest.Start = f.Offset(l.end)
	}
	return source.Tokens(text + f.Text(rest)), lists
}

func isClause(stmt ast.Stmt) bool {
	_, isCase := stmt.(*ast.CaseClause)
	_, isComm := stmt.(*ast.CommClause)
	return isCase || isComm
}

func (l list) Shell(i int) (string, []list) { return l.shell(l.stmts[i]) }

func (l list) Digests() []string {
	texts := make([]string, len(l.stmts))
	for i, stmt := range l.stmts {
		texts[i] = source.Tokens(l.file.Text(l.file.Span(stmt)))
	}
	return texts
}

func (l list) Mark(i int) {
	stmt := l.stmts[i]
	span := l.file.Span(stmt)
	if l.elseIf {
		l.edits = append(l.edits, l.file.Insert(span.Start, "{"+l.call+";"), l.file.Insert(span.End, "}"))
		return
	}
	// A label must stay on its loop, so the call goes before the label and before each jump to it.
	l.insert(span.Start, l.call+";")
	for labeled, ok := stmt.(*ast.LabeledStmt); ok; labeled, ok = labeled.Stmt.(*ast.LabeledStmt) {
		for _, jump := range source.Nodes[*ast.BranchStmt](l.file.AST) {
			if jump.Tok == token.GOTO && jump.Label.Obj == labeled.Label.Obj {
				l.insert(l.file.Offset(jump.Pos()), l.call+";")
			}
		}
	}
}

func (l list) MarkGap(index int) {
	switch {
	case len(l.stmts) == 0:
		l.insert(l.file.Offset(l.start), l.call+";")
	case index < len(l.stmts):
		l.insert(l.file.Offset(l.stmts[index].Pos()), l.call+";")
	case mayTerminate(l.stmts):
		l.Mark(index - 1)
	default:
		l.insert(l.file.Span(l.stmts[index-1]).End, ";"+l.call)
	}
}

// mayTerminate reports whether the compiler may need the last of some statements to stay the last.
func mayTerminate(stmts []ast.Stmt) bool {
	returns := func(call *ast.CallExpr) bool { return types.ExprString(ast.Unparen(call.Fun)) != "panic" }
	end := &ast.EmptyStmt{}
	graph := cfg.New(&ast.BlockStmt{List: append(slices.Clone(stmts), end)}, returns)
	return !slices.ContainsFunc(graph.Blocks, func(b *cfg.Block) bool {
		return b.Live && slices.Contains(b.Nodes, ast.Node(end))
	})
}

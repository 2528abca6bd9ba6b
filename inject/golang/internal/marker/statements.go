package marker

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/tools/go/cfg"

	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
)

// A list is a run of statements: a block, the body of a clause, or the if after an else.
type list struct {
	stmts      []ast.Stmt
	start, end token.Pos
	elseIf     bool
}

func blockList(b *ast.BlockStmt) list { return list{stmts: b.List, start: b.Lbrace + 1, end: b.Rbrace} }

// shell returns the outermost lists within a node, and the node's tokens without them.
func shell(f *source.File, root ast.Node) (string, []list) {
	var lists []list
	ast.Inspect(root, func(n ast.Node) bool {
		if n == nil || slices.ContainsFunc(lists, func(l list) bool { return l.start <= n.Pos() && n.Pos() < l.end }) {
			return false
		}
		switch n := n.(type) {
		case *ast.BlockStmt:
			if !slices.ContainsFunc(n.List, isClause) {
				lists = append(lists, blockList(n))
			}
		case *ast.CaseClause:
			lists = append(lists, list{stmts: n.Body, start: n.Colon + 1, end: n.End()})
		case *ast.CommClause:
			lists = append(lists, list{stmts: n.Body, start: n.Colon + 1, end: n.End()})
		case *ast.IfStmt:
			if next, ok := n.Else.(*ast.IfStmt); ok {
				lists = append(lists, list{stmts: []ast.Stmt{next}, start: next.Pos(), end: next.End(), elseIf: true})
			}
		}
		return true
	})
	slices.SortFunc(lists, func(a, b list) int { return int(a.start - b.start) })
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

// compareInside marks the changes in two nodes' lists. It marks nothing and returns false if they differ elsewhere.
func (p *placer) compareInside(old, n ast.Node) bool {
	before, oldLists := shell(p.old, old)
	after, lists := shell(p.file, n)
	if before != after || len(oldLists) != len(lists) {
		return false
	}
	for i := range lists {
		p.compareLists(oldLists[i], lists[i])
	}
	return true
}

func (p *placer) compareLists(old, l list) {
	for _, hunk := range lcs.DiffLines(tokens(p.old, old), tokens(p.file, l)) {
		before, after := old.stmts[hunk.Start:hunk.End], l.stmts[hunk.ReplStart:hunk.ReplEnd]
		if len(after) == 0 {
			p.markGap(l, hunk.ReplStart)
		}
		for i, stmt := range after {
			if len(before) != len(after) || !p.compareInside(before[i], stmt) {
				p.markStatement(l, stmt)
			}
		}
	}
}

func tokens(f *source.File, l list) []string {
	texts := make([]string, len(l.stmts))
	for i, stmt := range l.stmts {
		texts[i] = source.Tokens(f.Text(f.Span(stmt)))
	}
	return texts
}

func (p *placer) markStatement(l list, stmt ast.Stmt) {
	span := p.file.Span(stmt)
	if l.elseIf {
		p.edits = append(p.edits, p.file.Insert(span.Start, "{"+p.call+";"), p.file.Insert(span.End, "}"))
		return
	}
	// A label must stay on its loop, so the call goes before the label and before each jump to it.
	p.insert(span.Start, p.call+";")
	for labeled, ok := stmt.(*ast.LabeledStmt); ok; labeled, ok = labeled.Stmt.(*ast.LabeledStmt) {
		for _, jump := range source.Nodes[*ast.BranchStmt](p.file.AST) {
			if jump.Tok == token.GOTO && jump.Label.Obj == labeled.Label.Obj {
				p.insert(p.file.Offset(jump.Pos()), p.call+";")
			}
		}
	}
}

// markGap marks the place of statements that were removed before the one at an index.
func (p *placer) markGap(l list, index int) {
	switch {
	case len(l.stmts) == 0:
		p.insert(p.file.Offset(l.start), p.call+";")
	case index < len(l.stmts):
		p.insert(p.file.Offset(l.stmts[index].Pos()), p.call+";")
	case mayTerminate(l.stmts):
		p.markStatement(l, l.stmts[index-1])
	default:
		p.insert(p.file.Span(l.stmts[index-1]).End, ";"+p.call)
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

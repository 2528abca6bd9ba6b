package source

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/guardprobe/guardprobe/inject"
)

// KeepAlive returns the edits that add a use of each local variable that nothing reads.
func (f *File) KeepAlive() (edits []inject.Edit) {
	var declared []inspector.Cursor
	read := map[token.Pos]bool{} // By where the variable is declared.
	for c := range inspector.New([]*ast.File{f.AST}).Root().Preorder((*ast.Ident)(nil)) {
		switch id := c.Node().(*ast.Ident); {
		case id.Name == "_" || id.Obj == nil || id.Obj.Kind != ast.Var:
		case id.Obj.Pos() == id.Pos():
			declared = append(declared, c)
		case isRead(c):
			read[id.Obj.Pos()] = true
		}
	}
	for _, c := range declared {
		if !read[c.Node().Pos()] {
			edits = append(edits, f.use(c)...)
		}
	}
	return edits
}

// isRead reports a name that is not just assigned to, and is no key, which may be a field of the same name.
func isRead(name inspector.Cursor) bool {
	if name.ParentEdgeKind() == edge.AssignStmt_Lhs {
		tok := name.Parent().Node().(*ast.AssignStmt).Tok
		return tok != token.ASSIGN && tok != token.DEFINE
	}
	return name.ParentEdgeKind() != edge.KeyValueExpr_Key
}

// use puts a use of a local variable at the first place in its scope that takes a statement, if there is one.
func (f *File) use(variable inspector.Cursor) []inject.Edit {
	use, declaring := "_ = "+variable.Node().(*ast.Ident).Name, variable.Parent()
	if variable.ParentEdgeKind() == edge.ValueSpec_Names {
		declaring = declaring.Parent().Parent()
	}
	after := func(opening token.Pos) []inject.Edit {
		return []inject.Edit{f.Insert(f.Offset(opening)+1, " "+use+";")}
	}
	switch statement := declaring.Node().(type) {
	case *ast.Field, *ast.File:
		return nil
	case *ast.RangeStmt:
		return after(statement.Body.Lbrace)
	}
	switch holder := declaring.Parent(); declaring.ParentEdgeKind() {
	case edge.CommClause_Comm:
		return after(holder.Node().(*ast.CommClause).Colon)
	case edge.IfStmt_Init:
		return after(holder.Node().(*ast.IfStmt).Body.Lbrace)
	case edge.ForStmt_Init:
		return after(holder.Node().(*ast.ForStmt).Body.Lbrace)
	case edge.SwitchStmt_Init, edge.TypeSwitchStmt_Init, edge.TypeSwitchStmt_Assign:
		body, _ := holder.LastChild()
		if first, ok := body.FirstChild(); ok {
			return after(first.Node().(*ast.CaseClause).Colon)
		}
		return nil
	}
	return []inject.Edit{f.Insert(f.Offset(declaring.Node().End()), "; "+use)}
}

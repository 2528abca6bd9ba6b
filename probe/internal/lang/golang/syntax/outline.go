// Package syntax turns Go files into outlines, and finds their tests. Without types it gives the structure, which is
// enough to follow a change. With types it adds the claims and the facts that an audit needs.
package syntax

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Source is a file, and what is known about it.
type Source struct {
	*source.File
	Index *source.Index

	// The rest is set if the file has types.
	Info     *types.Info
	Home     func(types.Object) string // The repository's file that declares an object, or "".
	Guarded  map[string]bool           // The names of the guarded code's methods.
	TestSide map[string]bool           // By file.
}

type converter struct {
	Source
	file   *model.File
	tokens *token.File
	inHook bool                          // What is being converted runs before or after all tests.
	diffs  map[types.Object]bool         // The variables that hold the difference between two values.
	suites map[*model.Node][]*types.Func // For each call that runs a suite, its test methods.

	titled      map[*model.Node]*ast.CallExpr // The calls that declare Ginkgo's specs and groups.
	gomega      map[*model.Node]string        // For each call of Gomega, the name of what it calls.
	controllers []*model.Node                 // The calls that make a controller of gomock.
	sharers     func() map[string]bool
	suiteTypes  func() suiteTypes
}

// Outline returns a file's outline.
func (s Source) Outline() *model.File {
	if s.Broken {
		return &model.File{Path: s.Path, Data: s.Data}
	}
	file := s.convert().file
	for _, other := range s.Index.Files(path.Dir(s.Path), source.IsTest(s.Path)) {
		if other != s.Path && (!source.IsTest(other) || s.Index.File(other).AST.Name.Name == s.AST.Name.Name) {
			file.Sees = append(file.Sees, other)
		}
	}
	if source.IsTest(s.Path) && !s.IsExternal() {
		file.Sees = append(file.Sees, slices.DeleteFunc(s.Index.Files(path.Dir(s.Path), false), s.isGuarded)...)
	}
	file.Sees = append(file.Sees, s.runnersBeyond()...)
	return file
}

func (s Source) isGuarded(file string) bool {
	if s.TestSide == nil {
		return !s.Index.TestSide(file)
	}
	return file != "" && !s.TestSide[file]
}

func (s Source) convert() *converter {
	c := &converter{
		Source: s,
		file:   &model.File{Path: s.Path, Data: s.Data},
		tokens: s.Fset.File(s.AST.FileStart),
		diffs:  map[types.Object]bool{},
		suites: map[*model.Node][]*types.Func{},
		titled: map[*model.Node]*ast.CallExpr{},
		gomega: map[*model.Node]string{},
	}
	c.sharers, c.suiteTypes = sync.OnceValue(s.findSharers), sync.OnceValue(s.findSuiteTypes)
	c.Info = cmp.Or(s.Info, &types.Info{})
	c.file.Root = c.span(s.AST.FileStart, s.AST.FileEnd, model.Block, c.directives())
	c.file.Root.With(model.Scope)
	for _, decl := range s.AST.Decls {
		c.file.Root.Add(c.declaration(decl)...)
	}
	lang.Link(c.file)
	c.nameTitled()
	c.settleControllers()
	return c
}

// directives returns the package's name, and the comments that are code. With cgo, any of them may be.
func (c *converter) directives() string {
	text, cgo := c.AST.Name.Name, bytes.Contains(c.Data, []byte(`import "C"`))
	for _, group := range c.AST.Comments {
		for _, comment := range group.List {
			if cgo || strings.HasPrefix(comment.Text, "//go:") {
				text += "\n" + strings.TrimSpace(comment.Text)
			}
		}
	}
	return text
}

func (c *converter) node(n ast.Node, kind model.Kind, text string, kids ...*model.Node) *model.Node {
	return c.span(n.Pos(), n.End(), kind, text).Add(kids...)
}

func (c *converter) span(from, to token.Pos, kind model.Kind, text string) *model.Node {
	return &model.Node{
		Kind:    kind,
		Text:    text,
		Start:   c.tokens.Offset(from),
		End:     c.tokens.Offset(max(from, to)),
		Line:    c.tokens.PositionFor(from, false).Line,
		EndLine: c.tokens.PositionFor(to, false).Line,
	}
}

// mark returns a made-up node. It keeps apart what would otherwise have the same shape.
func (c *converter) mark(at token.Pos, text string) *model.Node { return c.span(at, at, "", text) }

package outline

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func isImport(n *model.Node) bool { return n.Kind == model.Import && n.Around(model.Function) == nil }

// addImport gives the file an import of another file, unless it binds that name already.
func (e *editor) addImport(wanted *model.Node) {
	imports := collect([]*model.Node{e.Root}, isImport)
	if len(imports) == 0 || slices.Contains(texts(imports), wanted.Text) {
		return
	}
	together := texts(importedWith(wanted))
	if i := slices.IndexFunc(imports, func(n *model.Node) bool { return slices.Contains(together, n.Text) }); i >= 0 {
		e.replace(imports[i].Start, imports[i].End, textOf(wanted))
		return
	}
	last := imports[len(imports)-1]
	lead := e.Data[bytes.LastIndexByte(e.Data[:last.Start], '\n')+1 : last.Start] // A keyword, or the indentation.
	e.replace(last.End, last.End, "\n"+string(lead)+textOf(wanted))
}

// importedWith returns all that an import's statement binds.
func importedWith(one *model.Node) []*model.Node {
	return collect([]*model.Node{one.File.Root}, func(n *model.Node) bool {
		return n.Kind == model.Import && n.Start == one.Start
	})
}

// portImport mends an import of something that the source has lost. It takes the form that the file's new version gives
// it, or else any edited test, since the tests may have moved too. If none has it, it goes, so that it stops only the
// tests that use it.
func (p porter) portImport(e *editor, old *model.Node, now *model.File) {
	together := importedWith(old)
	lost := lang.Where(together, func(n *model.Node) bool { return p.gone.lacksExport(n.Home, n.Member) })
	for _, wanted := range slices.Concat([]*model.Node{old}, lost) {
		counterparts := collect(slices.Concat([]*model.Node{now.Root}, p.edited), func(n *model.Node) bool {
			return n.Kind == model.Import && n.Text == p.newName(wanted.Text)
		})
		if len(counterparts) > 0 {
			e.replace(old.Start, old.End, textOf(counterparts[0]))
			return
		}
	}
	if !isImport(old) || p.renamed[old.Member] != "" {
		return
	}
	text := ""
	if len(lost) < len(together) {
		text = textOf(old)
	}
	for _, n := range lost {
		entry := regexp.QuoteMeta(n.Member) + `\b(\s+as\s+\w+|\s*:\s*\w+)?`
		text = regexp.MustCompile(`,\s*`+entry).ReplaceAllString(text, "")
		text = regexp.MustCompile(`\b`+entry+`\s*,`).ReplaceAllString(text, "")
	}
	e.replace(old.Start, old.End, text)
}

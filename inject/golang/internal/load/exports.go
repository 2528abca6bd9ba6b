package load

import (
	"bytes"
	"context"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// An export is the types of a package, as the compiler wrote them.
type export struct {
	data     []byte // Nil for a package that does not build.
	mentions map[string]*types.Package
}

// compile has the go command build the packages that were not asked for before, and keeps their types.
// The build of the tests needs them anyway.
func (l *Loader) compile(ctx context.Context, s state, paths []string) error {
	paths = slices.DeleteFunc(paths, func(path string) bool { return l.exports[[2]string{s.manifests, path}] != nil })
	if len(paths) == 0 || l.noExports {
		return nil
	}
	built, err := l.goList(ctx, s, []string{"-export"}, paths)
	for _, p := range built {
		e := &export{mentions: map[string]*types.Package{}}
		l.exports[[2]string{s.manifests, p.ID}] = e
		if p.ExportFile != "" && l.readExport(e, p) != nil {
			l.noExports = true
		}
	}
	return err
}

func (l *Loader) readExport(e *export, p *packages.Package) error {
	archive, err := l.tools.ReadFile(p.ExportFile)
	if err != nil {
		return err
	}
	unread := bytes.NewReader(archive)
	section, err := gcexportdata.NewReader(unread) //nolint:staticcheck // go/packages opens the archive this way.
	if err != nil {
		return err
	}
	_, err = gcexportdata.Read(section, token.NewFileSet(), e.mentions, p.PkgPath)
	e.data = bytes.Clone(archive[:len(archive)-unread.Len()]) // The rest is machine code.
	return err
}

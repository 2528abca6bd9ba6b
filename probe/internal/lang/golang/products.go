package golang

import (
	"debug/buildinfo"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// Products returns the ignored programs that say that they were built from a package which links a file.
func (l *language) Products(file string, ignored, _ []string) lang.Products {
	programs := lang.Where(ignored, func(name string) bool {
		mode, _ := l.Tree.Mode(name)
		if !mode.IsRegular() || mode&0o100 == 0 {
			return false
		}
		main := l.mains.Value(name, func() string {
			info, err := buildinfo.Read(strings.NewReader(lang.Content(l.Tree, name)))
			if err != nil {
				return ""
			}
			return info.Path
		})
		isMain := func(dir string) bool { return l.index.ImportPath(dir) == main }
		return main != "" && slices.ContainsFunc(l.index.Dependents([]string{file}), isMain)
	})
	return lang.Products{Files: programs, UsedThrough: l.index.Spawners()}
}

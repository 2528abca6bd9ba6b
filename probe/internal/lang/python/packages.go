package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// notePackage records a package or a module that stands where a project keeps those that it installs.
func (l *layout) notePackage(file string) {
	module := strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
	name, dir := path.Base(module), path.Dir(module)
	project := dir
	if base := path.Base(dir); base == "src" || base == "lib" {
		project = path.Dir(dir)
	}
	aside := slices.Contains(notPackages, name) || l.namedAsTest(file) || lang.InFolder(file, "examples", "docs")
	if aside || !slices.Contains(l.projects, project) {
		return
	}
	if project != dir && l.isImported(dir) && !l.namesProject(project, name) {
		return // It is src.NAME, and the bare name may be a library's.
	}
	if known, ok := l.packages[name]; !ok || len(dir) < len(known) {
		l.packages[name] = dir
	}
}

// isImported reports whether the tests of a project import one of its top folders as a package.
func (l *layout) isImported(dir string) bool {
	return l.imported.Value(dir, func() bool {
		imports := regexp.MustCompile(`(?m)^\s*(from|import)\s+` + regexp.QuoteMeta(path.Base(dir)) + `[. ]`)
		return slices.ContainsFunc(l.tree.Paths(), func(file string) bool {
			isTest := isOwnCode(file) && within(path.Dir(dir), file) &&
				(l.namedAsTest(file) || path.Base(file) == "conftest.py")
			return isTest && imports.MatchString(lang.Content(l.tree, file))
		})
	})
}

// namesProject reports whether a manifest gives its project the name of a module.
func (l *layout) namesProject(project, module string) bool {
	spelling := strings.ReplaceAll(regexp.QuoteMeta(module), "_", "[-_.]")
	named := regexp.MustCompile(`(?im)\bname\s*=\s*["']?` + spelling + `(["']|\s*$)`)
	return slices.ContainsFunc(manifests, func(manifest string) bool {
		return named.MatchString(lang.Content(l.tree, path.Join(project, manifest)))
	})
}

package session

import (
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// manifests mark the folder of a package. Each has the name of some code in its language, and its lock files.
var manifests = map[string]struct{ code, locks string }{
	"go.mod":         {"a.go", "go.sum"},
	"package.json":   {"a.js", "package-lock.json pnpm-lock.yaml yarn.lock bun.lock"},
	"pyproject.toml": {"a.py", "uv.lock poetry.lock"},
}

// OnlyNamesDependencies reports whether all guarded files that a change edits say what is to be installed. To undo that
// changes nothing that runs. Go needs no install, so its files are not among them.
func (c *Change) OnlyNamesDependencies() bool {
	installed := strings.Fields("package.json pyproject.toml " +
		manifests["package.json"].locks + " " + manifests["pyproject.toml"].locks)
	return len(c.Code) > 0 && !slices.ContainsFunc(c.Code, func(file string) bool {
		isList, _ := path.Match("requirements*.txt", path.Base(file))
		return !isList && !slices.Contains(installed, path.Base(file))
	})
}

// isForeign reports whether a file that is no code belongs to a package in another language, and no code in this one
// names it or its folder. This language's tests then need neither run nor have their dependencies installed.
func isForeign(p *trial.Project, language lang.Language, file string) bool {
	belongs := false
	for name, manifest := range manifests {
		home, found := lang.Nearest(p.Tree, path.Dir(file), name)
		if !found || language.Owns(manifest.code) {
			continue
		}
		isManifest := slices.Contains(append(strings.Fields(manifest.locks), name), path.Base(file))
		belongs = belongs || isManifest || !slices.ContainsFunc(lang.Below(p.Tree.Paths(), home), language.Owns)
	}
	if !belongs || p.Sides.Claimed(file) {
		return false
	}
	names := append(strings.Split(path.Dir(file), "/"), path.Base(file))
	return !slices.ContainsFunc(p.Tree.Paths(), func(code string) bool {
		if !language.Owns(code) || lang.InFolder(code, "vendor", "node_modules") {
			return false
		}
		text := lang.Content(p.Tree, code)
		return slices.ContainsFunc(names, func(name string) bool { return name != "." && isQuoted(text, name) })
	})
}

// isQuoted reports whether a text has a name as a whole part of a path in quotes.
func isQuoted(text, name string) bool {
	const edges = "\"'`/"
	parts := strings.Split(text, name)
	for i := 1; i < len(parts); i++ {
		before, after := parts[i-1], parts[i]
		if strings.TrimRight(before, edges) != before && strings.TrimLeft(after, edges) != after {
			return true
		}
	}
	return false
}

package js

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
)

// Stale looks for a test that gets a changed package of the workspace as it was last built.
func (l *language) Stale(c *lang.Copy, changed []string) string {
	asked := map[string]bool{}
	for _, file := range changed {
		dir := l.index.PackageOf(file)
		if asked[dir] || !l.isOfferedBuilt(file, changed) {
			continue
		}
		asked[dir] = true
		for _, testFile := range l.testFiles() {
			if why := l.missesChange(testFile, file, changed); why != "" && l.isLinked(c, testFile, dir) {
				return why
			}
		}
	}
	return ""
}

// isLinked reports whether a package of the repository is installed for a file, as it is not for a mere example.
func (l *language) isLinked(c *lang.Copy, file, dir string) bool {
	return slices.ContainsFunc(lang.Upward(path.Dir(file)), func(above string) bool {
		installed := filepath.Join(c.Root, above, "node_modules", l.index.Manifest(dir).Name)
		return lang.RealPath(installed) == lang.RealPath(filepath.Join(c.Root, dir))
	})
}

// missesChange explains how a file of tests gets one of some changed files only through built ones, or returns "".
func (l *language) missesChange(testFile, file string, changed []string) string {
	dir := l.index.PackageOf(file)
	name := l.index.Manifest(dir).Name
	if l.index.PackageOf(testFile) == dir || !l.isOfferedBuilt(file, changed) {
		return ""
	}
	closure, _ := l.index.Closure(testFile)
	i := slices.IndexFunc(closure, func(importer string) bool { return slices.Contains(l.index.Modules(importer), name) })
	if i < 0 || l.aliased(testFile, name) {
		return ""
	}
	return fmt.Sprintf("%s gets %s as it was last built, without the change to %s; "+
		"put the command that builds it under `build:` in the guard file", closure[i], name, file)
}

// isOfferedBuilt reports a source file whose package offers only built files, which neither a setting nor the change
// renews.
func (l *language) isOfferedBuilt(file string, changed []string) bool {
	if l.Settings.Build != "" || !l.isLogic(file) {
		return false
	}
	dir := l.index.PackageOf(file)
	manifest := l.index.Manifest(dir)
	entries := strings.FieldsFunc(manifest.Main+`"`+string(manifest.Exports), func(r rune) bool { return r == '"' })
	entries = slices.DeleteFunc(entries, func(entry string) bool { return !l.Owns(entry) })
	rebuilt := slices.ContainsFunc(changed, func(other string) bool {
		return source.Built(other) && l.index.PackageOf(other) == dir
	})
	return !rebuilt && len(entries) > 0 && len(slices.DeleteFunc(entries, source.Built)) == 0
}

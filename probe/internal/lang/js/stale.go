package js

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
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
	i := slices.IndexFunc(closure, func(importer string) bool { return l.loadsEntry(importer, dir) })
	if i < 0 || l.aliased(testFile, name) {
		return ""
	}
	return fmt.Sprintf("%s gets %s as it was last built, without the change to %s; "+
		"put the command that builds it under `build:` in the guard file", closure[i], name, file)
}

// loadsEntry reports whether a file imports more than types from what a package offers.
func (l *language) loadsEntry(importer, dir string) bool {
	manifest := l.index.Manifest(dir)
	isEntry := func(module string) bool {
		return module == manifest.Name || manifest.Exports != nil && source.PackageName(module) == manifest.Name
	}
	imports := len(lang.Where(l.index.Modules(importer), isEntry))
	if imports == 0 {
		return false
	}
	for _, match := range typeImport.FindAllStringSubmatch(lang.Content(l.Tree, importer), -1) {
		if isEntry(match[1]) {
			imports--
		}
	}
	return imports > 0
}

var (
	typeImport = regexp.MustCompile(`\b(?:im|ex)port\s+type\s[^;'"]*\bfrom\s*['"]([^'"]+)`)
	typesEntry = regexp.MustCompile(`"types"\s*:\s*"[^"]*"`)
)

// entriesOf returns the files of code that a package offers. Some may be patterns.
func (l *language) entriesOf(dir string) (entries []string) {
	manifest := l.index.Manifest(dir)
	offered := manifest.Main + `"` + typesEntry.ReplaceAllString(string(manifest.Exports), "")
	for entry := range strings.SplitSeq(offered, `"`) {
		if l.Owns(entry) {
			entries = append(entries, path.Join(dir, entry))
		}
	}
	return entries
}

// isOfferedBuilt reports a source file that goes into what its package offers only through a build, which neither a
// setting nor the change renews.
func (l *language) isOfferedBuilt(file string, changed []string) bool {
	if l.Settings.Build != "" || !l.isLogic(file) {
		return false
	}
	dir := l.index.PackageOf(file)
	entries := l.entriesOf(dir)
	isBuilt := func(name string) bool { return source.Built(strings.TrimPrefix(name, dir+"/")) }
	isOutput := func(name string) bool {
		isBeside := func(entry string) bool { return path.Dir(entry) == "." || strings.HasPrefix(name, path.Dir(entry)+"/") }
		return l.index.PackageOf(name) == dir && (isBuilt(name) || slices.ContainsFunc(entries, isBeside))
	}
	offered, _ := l.index.Closure(entries...)
	if len(entries) == 0 || slices.Contains(offered, file) || slices.ContainsFunc(changed, isOutput) {
		return false
	}
	// The sources of the entries are named like them.
	sources := lang.Where(lang.Below(l.Tree.Paths(), dir), func(name string) bool {
		isItsOutput := func(entry string) bool { return lang.Stem(entry) == lang.Stem(name) || lang.Stem(entry) == "*" }
		return slices.ContainsFunc(entries, isItsOutput) && l.isLogic(name) && !isOutput(name)
	})
	if len(sources) == 0 {
		return len(lang.Where(entries, isBuilt)) == len(entries)
	}
	built, _ := l.index.Closure(sources...)
	return slices.Contains(built, file)
}

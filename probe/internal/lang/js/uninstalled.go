package js

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
)

// whyUninstalled returns what a test file lacks, if it is in an inner package that nobody has installed, and else "".
// Only what the package declares counts, so a mistaken import is still the test's own fault.
func (l *language) whyUninstalled(file string) string {
	dir := l.index.PackageOf(file)
	if _, err := os.Stat(filepath.Join(l.Checkout, dir, "node_modules")); dir == "." || err == nil {
		return ""
	}
	needed := []string{string(l.setupOf(file).kind)}
	closure, _ := l.index.Closure(file)
	for _, own := range closure {
		if l.index.PackageOf(own) != dir {
			continue
		}
		for _, module := range l.index.Modules(own) {
			needed = append(needed, source.PackageName(module))
		}
	}
	missing := slices.IndexFunc(needed, func(name string) bool {
		return l.index.Manifest(dir).Needs(name) && l.installed(dir, name).pkg == ""
	})
	if missing < 0 {
		return ""
	}
	return fmt.Sprintf("its package depends on %s, which is not installed\n"+
		"Install the dependencies of %s, or leave it out of the audit's paths", needed[missing], dir)
}

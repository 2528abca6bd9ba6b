package js

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	setupFiles  = regexp.MustCompile(`\bsetupFiles\s*:\s*(?:\[[^\]]*\]|.*)`)
	packageName = regexp.MustCompile("['\"`]((?:\\./)?node_modules/)?((?:@[\\w.-]+/)?\\w[\\w.-]*)")
	testKey     = regexp.MustCompile(`\btest\s*:\s*\{`)
	serverKey   = regexp.MustCompile(`\bserver\s*:\s*\{`)
)

// findViteConfigs returns the settings of vitest that name a package's file in setupFiles.
func (l *language) findViteConfigs() []string {
	return lang.Where(l.Tree.Paths(), func(file string) bool {
		if !strings.HasPrefix(path.Base(file), "vite") || !l.Owns(file) {
			return false
		}
		named := strings.Join(setupFiles.FindAllString(lang.Content(l.Tree, file), -1), " ")
		return slices.ContainsFunc(packageName.FindAllStringSubmatch(named, -1), func(found []string) bool {
			return l.installed(path.Dir(file), found[2]).pkg != ""
		})
	})
}

// openedConfigs lets vite load such a set-up file. It really lies in the checkout, and for a browser-like environment
// vite refuses a file outside the project that no import has led to. No flag changes that.
func (l *language) openedConfigs(c *lang.Copy) (files []inject.File) {
	const open = "fs: { strict: false },"
	for _, config := range l.viteConfigs() {
		f, err := inject.Read(c.Tree, config)
		if err != nil || f.Absent {
			continue
		}
		f.Data = serverKey.ReplaceAll(f.Data, []byte("$0 "+open)) // Of two such keys, the later one holds.
		f.Data = testKey.ReplaceAll(f.Data, []byte("server: { "+open+" }, $0"))
		files = append(files, f)
	}
	return files
}

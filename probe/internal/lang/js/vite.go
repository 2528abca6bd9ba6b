package js

import (
	"fmt"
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
	mainExport  = regexp.MustCompile(`(?m)^\x{FEFF}?(export default\b|module\.exports\s*=)`)
)

// opener follows a file of settings, whose export has become a constant. It exports that with vite's check turned off.
const opener = `
;function guardprobeOpen(config) {
  if (typeof config === "function") return (...args) => guardprobeOpen(config(...args));
  if (typeof config !== "object" || !config) return config;
  if (config.then) return config.then(guardprobeOpen);
  if (Array.isArray(config)) return config.map(guardprobeOpen);
  const test = { ...config.test };
  for (const key of ["projects", "workspace"]) if (test[key]) test[key] = guardprobeOpen(test[key]);
  return { ...config, test, server: { ...config.server, fs: { ...config.server?.fs, strict: false } } };
}
%s guardprobeOpen(guardprobeConfig);
`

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
	for _, config := range l.viteConfigs() {
		f, err := inject.Read(c.Tree, config)
		exports := mainExport.FindAll(f.Data, -1)
		if err != nil || len(exports) != 1 {
			continue
		}
		f.Data = fmt.Appendf(mainExport.ReplaceAll(f.Data, []byte("const guardprobeConfig =")), opener, exports[0])
		files = append(files, f)
	}
	return files
}

package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	pluginList  = regexp.MustCompile(`(?m)^pytest_plugins\b[^=]*=\s*([\[(][^\])]*|.*)`)
	pluginName  = regexp.MustCompile(`["']([\w.]+)["']`)
	doctestGlob = regexp.MustCompile(`--doctest-glob[= "',\\]+([\w*?.-]+)`)
)

// pluginsOf returns the modules that a conftest.py lists as plug-ins.
func pluginsOf(tree lang.Tree, conftest string) (names []string) {
	for _, match := range pluginName.FindAllStringSubmatch(pluginList.FindString(lang.Content(tree, conftest)), -1) {
		names = append(names, match[1])
	}
	return names
}

// notePlugins takes in the modules that a conftest.py lists, unless its project offers plug-ins to others.
func (l *layout) notePlugins(file string) {
	if path.Base(file) != "conftest.py" {
		return
	}
	offers := slices.ContainsFunc(manifests, func(name string) bool {
		return strings.Contains(lang.Content(l.tree, path.Join(l.home(file), name)), "pytest11")
	})
	if offers {
		return
	}
	for _, name := range pluginsOf(l.tree, file) {
		l.plugins = append(l.plugins, strings.ReplaceAll(name, ".", "/"))
	}
}

// isPlugin reports a module of fixtures or hooks that a conftest.py lists.
func (l *layout) isPlugin(file string) bool {
	module := strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
	isListed := slices.ContainsFunc(l.plugins, func(plugin string) bool { return strings.HasSuffix("/"+module, "/"+plugin) })
	return isListed && isOwnCode(file) && importsPytest.MatchString(lang.Content(l.tree, file))
}

// isDoctest reports a document whose examples the settings have pytest run.
func (l *layout) isDoctest(file string) bool {
	return !isOwnCode(file) && slices.ContainsFunc(l.doctestGlobs, func(glob string) bool {
		matches, _ := path.Match(glob, path.Base(file))
		return matches && strings.Contains(lang.Content(l.tree, file), ">>> ")
	})
}

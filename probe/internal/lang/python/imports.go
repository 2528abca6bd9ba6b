package python

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// modules finds the files that imports stand for.
type modules struct {
	tree  lang.Tree
	homes map[string]string // For each path without its extension, the file, or the folder of a package that has none.
	roots []string          // The folders that are no packages, and so may be on the search path.
}

func findModules(tree lang.Tree) modules {
	m := modules{tree: tree, homes: map[string]string{}, roots: []string{"."}}
	for _, file := range lang.Where(tree.Paths(), isOwnCode) {
		m.homes[strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")] = file
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			m.homes[dir] = cmp.Or(m.homes[dir], dir)
		}
	}
	folders := lang.Where(slices.Sorted(maps.Keys(m.homes)), func(dir string) bool { return m.homes[dir] == dir })
	m.roots = append(m.roots, folders...)
	return m
}

// find returns the path of a module that a file imports, without its extension, or "". The folders above the file come
// first. Any other could be on the search path too, but not ahead of the standard library.
func (m modules) find(importer, module string, standard bool) string {
	name := strings.TrimLeft(module, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	if name != module {
		return path.Join(importer, strings.Repeat("../", len(module)-len(name)), relative)
	}
	found := ""
	for _, root := range m.roots {
		candidate := path.Join(root, relative)
		isFile := strings.HasSuffix(m.homes[candidate], ".py")
		if isFile && within(root, importer) || found == "" && m.homes[candidate] != "" && !standard {
			found = candidate
		}
	}
	return found
}

// resolve gives an import its home, and adds what it loads to the file's needs.
func (m modules) resolve(file *model.File, n *model.Node) {
	module := m.find(file.Path, n.Module, n.Is(model.Outside))
	n.Home = m.homes[module]
	if inner := m.homes[path.Join(module, n.Member)]; n.Home != "" && inner != "" && !m.declares(n.Home, n.Member) {
		n.Home, n.Member = inner, ""
	}
	if strings.HasSuffix(n.Home, ".py") {
		file.Needs = append(file.Needs, n.Home)
	}
	top, _, dotted := strings.Cut(n.Module, ".")
	if dotted && n.Text == top && n.Member == "" { // "import a.b" binds a, just as "import a" does.
		n.Module, n.Home = top, m.homes[m.find(file.Path, top, n.Is(model.Outside))]
	}
	if n.Home == "" && lang.Among(frameworks, top) {
		n.Facts = append(n.Facts, model.Builtin)
	}
}

// pointedTo returns the last name of a path such as shop.cart.total, if it starts at a module of the repository.
func (m modules) pointedTo(file, text string) string {
	steps := strings.Split(text, ".")
	if !dottedPath.MatchString(text) || m.find(file, steps[0], false) == "" {
		return ""
	}
	return steps[len(steps)-1]
}

// origin returns the file that declares a name which a file takes from a module, or "". It follows imports of the name.
func (m modules) origin(file, module, name string) string {
	const longestChain = 4 // Two modules may take it from each other.
	if name == "" {
		return ""
	}
	for range longestChain {
		file = m.homes[m.find(file, module, false)]
		text := lang.Content(m.tree, file)
		isItsDeclaration := func(match []string) bool { return match[1] == name }
		if slices.ContainsFunc(topLevelName.FindAllStringSubmatch(text, -1), isItsDeclaration) {
			return file
		}
		imports := fromImport.FindAllStringSubmatch(text, -1)
		takesIt := func(match []string) bool {
			return slices.Contains(strings.Split(layoutMarks.Replace(match[2]), ","), name)
		}
		i := slices.IndexFunc(imports, takesIt)
		if i < 0 {
			break
		}
		module = imports[i][1]
	}
	return ""
}

var (
	topLevelName = regexp.MustCompile(`(?m)^(?:(?:async )?def |class )?(\w+)\s*[(:=]`)
	fromImport   = regexp.MustCompile(`(?m)^from ([\w.]+) import (\([^)]*|.*)`)
	layoutMarks  = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", "(", "")
)

// declares reports whether a package has a function or a class of a name, which hides its module of that name.
func (m modules) declares(file, name string) bool {
	text := lang.Content(m.tree, file)
	return name != "" && (strings.Contains(text, "def "+name+"(") || strings.Contains(text, "class "+name))
}

var dottedPath = regexp.MustCompile(`^\w+(\.\w+)+$`)

// conftests returns the files whose fixtures and hooks a file gets: the conftest files above it, and their plugins.
func (m modules) conftests(file string) (files []string) {
	for _, dir := range lang.Upward(path.Dir(file)) {
		conftest := path.Join(dir, "conftest.py")
		if !lang.Has(m.tree, ".", conftest) {
			continue
		}
		files = append(files, conftest)
		for _, name := range pluginsOf(m.tree, conftest) {
			files = append(files, m.homes[m.find(conftest, name, false)])
		}
	}
	return slices.DeleteFunc(files, func(other string) bool { return other == file || other == "" })
}

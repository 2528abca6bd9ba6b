package source

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	comment    = regexp.MustCompile(`(?m)^\s*(//|\*|/\*).*$`)
	moduleName = regexp.MustCompile(`(?m)(?:(?:^|[;}])\s*(?:import|export)\b[^'"\x60;()=]*?\bfrom|^\s*import|` +
		`(?:^|[^\w.'"\x60])(?:require|import)\s*\(|\b(?:import|require)Actual(?:<[^>]*>)?\()\s*['"]([^'"\n]+)['"]`)
	computedLoad = regexp.MustCompile(`\b(require|import)\s*\(\s*[^'"\s]|import\.meta\.glob|\bBun\.(spawn|\$)|` +
		`child_process|\bnew Worker\b|['"](execa|tinyexec|zx)['"]`)
	builtin = regexp.MustCompile(`^(node:|bun(:|$)|(assert|buffer|crypto|events|fs|http|https|module|net|os|path|` +
		`process|readline|stream|tty|url|util|vm|zlib)(/|$))`)

	extensions = []string{"", ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json"}
)

// edges are what one file loads.
type edges struct {
	files []string
	open  bool // It may load more than these.
}

// Modules returns the modules that a file imports, as it spells them.
func (x *Index) Modules(file string) []string {
	return x.modules.Value(file, func() (modules []string) {
		code := comment.ReplaceAllString(lang.Content(x.tree, file), "")
		for _, match := range moduleName.FindAllStringSubmatch(code, -1) {
			modules = append(modules, match[1])
		}
		return modules
	})
}

// Resolve returns the file of the repository that an import names by a path or by an alias, or "".
// An alias is followed where the rest of its path fits exactly one file of the package.
func (x *Index) Resolve(importer, module string) string {
	module, _, _ = strings.Cut(module, "?")
	if strings.HasPrefix(module, ".") {
		return x.entry(path.Join(path.Dir(importer), module))
	}
	if x.External(module) || x.packages()[PackageName(module)] != "" {
		return ""
	}
	dir := x.PackageOf(importer)
	_, rest, _ := strings.Cut(module, "/")
	for _, tail := range []string{strings.TrimLeft(module, "@#~$/"), rest} {
		var found []string
		for _, root := range []string{".", "src", "lib", "app"} {
			if file := x.complete(path.Join(dir, root, tail)); file != "" && tail != "" {
				found = append(found, file)
			}
		}
		if len(found) == 1 {
			return found[0]
		}
	}
	return ""
}

// External reports whether a module is the platform's or a dependency from outside the repository.
func (x *Index) External(module string) bool {
	dir, known := x.packages()[PackageName(module)]
	return builtin.MatchString(module) || Framework(module) != "" || known && dir == ""
}

// entry returns the file that a path loads. For the folder of a package, that may be the main one of its manifest.
func (x *Index) entry(name string) string {
	if main := x.Manifest(name).Main; main != "" {
		return cmp.Or(x.complete(path.Join(name, main)), x.complete(name))
	}
	return x.complete(name)
}

// complete adds what an import may leave out: an extension, or /index. TypeScript's imports name the built file.
func (x *Index) complete(name string) string {
	stems := []string{name, name + "/index"}
	if js.IsCode(name) {
		stems = append(stems, strings.TrimSuffix(name, path.Ext(name)))
	}
	for _, stem := range stems {
		for _, extension := range extensions {
			if lang.Has(x.tree, ".", stem+extension) {
				return path.Clean(stem + extension)
			}
		}
	}
	return ""
}

// PackageName returns the package that a module's name starts with.
func PackageName(module string) string {
	parts := strings.Split(module, "/")
	if strings.HasPrefix(module, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// Data returns the files other than code that a file imports, and those that it imports as text.
func (x *Index) Data(file string) (files []string) {
	for _, module := range x.Modules(file) {
		if target := x.Resolve(file, module); target != "" && (!js.IsCode(target) || strings.Contains(module, "?")) {
			files = append(files, target)
		}
	}
	return files
}

// findEdges takes a workspace package for all its code.
func (x *Index) findEdges(file string) (e edges) {
	if !js.IsCode(file) {
		return e
	}
	e.open = computedLoad.MatchString(lang.Content(x.tree, file))
	for _, module := range x.Modules(file) {
		switch target, dir := x.Resolve(file, module), x.packages()[PackageName(module)]; {
		case target != "":
			e.files = append(e.files, target)
			e.open = e.open || Built(target)
		case dir != "":
			e.files = append(e.files, x.codeIn(dir)...)
		case strings.HasPrefix(module, "."):
			e.files = append(e.files, x.codeIn(x.PackageOf(file))...)
			e.open = true
		default:
			e.open = e.open || !x.External(module)
		}
	}
	return e
}

// Built reports whether a file lies where compilers put their output.
func Built(file string) bool {
	return lang.InFolder(file, "dist", "build", "out", "coverage", ".next", ".output")
}

func (x *Index) codeIn(dir string) []string {
	return slices.DeleteFunc(slices.Clone(lang.Below(x.tree.Paths(), dir)), func(file string) bool {
		return !js.IsCode(file) || Foreign(file) || x.TestSide(file)
	})
}

// Closure returns some files and all that they import, directly or not. open says that they may use more of the
// repository: through a child process, a computed import, built files or an alias that could not be followed.
func (x *Index) Closure(start ...string) (files []string, open bool) {
	files = lang.Reachable(start, func(file string) []string {
		e := x.edges.Value(file, func() edges { return x.findEdges(file) })
		open = open || e.open
		return e.files
	})
	return files, open
}

// Imported returns some files, and then the code that they import by its path or an alias, directly or not.
func (x *Index) Imported(files ...string) []string { return x.follow(files, js.IsCode) }

// Helpers returns a file, and the code of the test side that it imports, directly or not.
func (x *Index) Helpers(isTestSide func(string) bool, file string) []string {
	return x.follow([]string{file}, func(next string) bool { return js.IsCode(next) && isTestSide(next) })
}

func (x *Index) follow(start []string, wanted func(file string) bool) []string {
	return lang.Reachable(start, func(importer string) (files []string) {
		for _, module := range x.Modules(importer) {
			files = append(files, x.Resolve(importer, module))
		}
		return lang.Where(files, wanted)
	})
}

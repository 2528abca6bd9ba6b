package source

import (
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
	modules, _ := x.modules.Get(file, func() (modules []string, _ error) {
		data, _ := x.tree.ReadFile(file)
		for _, match := range moduleName.FindAllSubmatch(comment.ReplaceAll(data, nil), -1) {
			modules = append(modules, string(match[1]))
		}
		return modules, nil
	})
	return modules
}

// Resolve returns the file of the repository that an import names by a path or by an alias, or "".
// An alias is followed where the rest of its path fits exactly one file of the package.
func (x *Index) Resolve(importer, module string) string {
	module, _, _ = strings.Cut(module, "?")
	if strings.HasPrefix(module, ".") {
		return x.complete(path.Join(path.Dir(importer), module))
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

// complete adds what an import may leave out: an extension, or /index. TypeScript's imports name the built file.
func (x *Index) complete(name string) string {
	stems := []string{name, name + "/index"}
	if js.IsCode(name) {
		stems = append(stems, strings.TrimSuffix(name, path.Ext(name)))
	}
	for _, stem := range stems {
		for _, extension := range extensions {
			if _, ok := x.tree.Mode(path.Clean(stem + extension)); ok {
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

// edgesOf takes a workspace package for all its code.
func (x *Index) edgesOf(file string) edges {
	found, _ := x.edges.Get(file, func() (e edges, _ error) {
		if !js.IsCode(file) {
			return e, nil
		}
		data, _ := x.tree.ReadFile(file)
		e.open = computedLoad.Match(data)
		for _, module := range x.Modules(file) {
			target, name := x.Resolve(file, module), PackageName(module)
			switch dir := x.packages()[name]; {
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
		return e, nil
	})
	return found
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

// Closure returns the file and all that it imports, directly or not. open says that it may use more of the
// repository: through a child process, a computed import, built files or an alias that could not be followed.
func (x *Index) Closure(file string) (files []string, open bool) {
	files = []string{file}
	seen := map[string]bool{file: true}
	for i := 0; i < len(files); i++ {
		e := x.edgesOf(files[i])
		open = open || e.open
		for _, next := range e.files {
			if !seen[next] {
				files = append(files, next)
				seen[next] = true
			}
		}
	}
	return files, open
}

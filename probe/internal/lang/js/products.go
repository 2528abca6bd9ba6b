package js

import (
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
)

// Products returns the built code of a file's package, if the file goes into it. An output is named like its source,
// but for a bundle, which is taken to come from an index.
func (l *language) Products(file string, ignored, changed []string) lang.Products {
	dir := l.index.PackageOf(file)
	isIgnored := func(name string) bool {
		_, found := slices.BinarySearch(ignored, name)
		return found
	}
	topOf := func(name string) string {
		top, _, _ := strings.Cut(strings.TrimPrefix(name, dir+"/"), "/")
		return top
	}
	isInOutputFolder := func(name string) bool { return source.Built(topOf(name) + "/file") }
	entries := l.entriesOf(dir)
	isOutput := func(name string) bool {
		isBeside := func(entry string) bool { return topOf(entry) == topOf(name) }
		return isIgnored(name) && !l.isTestSide(name) || isInOutputFolder(name) && slices.ContainsFunc(entries, isBeside)
	}
	code := lang.Where(lang.Below(l.Tree.Paths(), dir), func(name string) bool {
		return l.Owns(name) && !source.Foreign(name) && l.index.PackageOf(name) == dir
	})
	outputs := lang.Where(code, isOutput)
	isRenewed := slices.ContainsFunc(changed, func(name string) bool { return slices.Contains(outputs, name) })
	if len(outputs) == 0 || isRenewed || !l.isLogic(file) {
		return lang.Products{}
	}
	sources := map[string][]string{} // By stem.
	for _, name := range code {
		if l.isLogic(name) && !isOutput(name) && !l.isLauncher(name, isOutput) {
			stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
			sources[stem] = append(sources[stem], name)
		}
	}
	var products, roots []string
	for _, output := range outputs {
		own := sources[lang.Stem(output)]
		if own == nil && isIgnored(output) && (isInOutputFolder(output) || slices.Contains(entries, output)) {
			own = sources["index"]
		}
		if own != nil {
			products = append(products, output)
			roots = append(roots, own...)
		}
	}
	if built, _ := l.index.Closure(roots...); !slices.Contains(built, file) {
		return lang.Products{}
	}
	generated := l.index.Imported(roots...) // What the sources import is made for them, not from them.
	products = slices.DeleteFunc(products, func(name string) bool { return slices.Contains(generated, name) })
	return lang.Products{Files: products, UsedThrough: products}
}

// isLauncher reports a file that imports nothing of the repository but some outputs of a build.
func (l *language) isLauncher(file string, isOutput func(string) bool) bool {
	others := l.index.Imported(file)[1:]
	return len(others) > 0 && len(lang.Where(others, isOutput)) == len(others)
}

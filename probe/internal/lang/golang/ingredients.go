package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/scratch"
)

// runtimeSettings are the variables that Go reads without package os, so that no log shows them.
const runtimeSettings = "GODEBUG GOFIPS140 GOGC GOMAXPROCS GOMEMLIMIT GORACE GOTRACEBACK TZ ZONEINFO"

// A builtPackage is what go list says of a package in a test binary.
type builtPackage struct {
	ImportPath, Name, Dir string
	Standard, Incomplete  bool

	Imports, EmbedFiles, CgoFiles, SFiles, SysoFiles []string
}

// Ingredients names the files of the repository's packages that each folder's test binary links, and the versions of
// the others.
func (l *language) Ingredients(ctx context.Context, c *lang.Copy, dirs []string) (map[string]lang.Ingredients, error) {
	byModule := map[string][]string{}
	for _, dir := range dirs {
		byModule[l.index.Module(dir)] = append(byModule[l.index.Module(dir)], dir)
	}
	all := map[string]lang.Ingredients{}
	for module, dirs := range byModule {
		tools, err := l.toolchain(ctx, c, module, nil)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc([]string{"modfile", "toolexec", "pkgdir"}, tools.flags.has) {
			continue // Those name files that take part in the build.
		}
		built, err := l.builtPackages(ctx, c, tools, module, dirs)
		if err != nil {
			return nil, err
		}
		for _, p := range built {
			dir, inCopy := lang.Inside(c.Root, p.Dir)
			if !inCopy || p.Name != "main" || !strings.HasSuffix(p.ImportPath, ".test") {
				continue
			}
			if ingredients, known := l.ingredientsOf(c, tools, dir, linked(built, p)); known {
				all[dir] = ingredients
			}
		}
	}
	return all, nil
}

func (l *language) builtPackages(
	ctx context.Context, c *lang.Copy, tools *toolchain, module string, dirs []string,
) (map[string]builtPackage, error) {
	const fields = "-json=ImportPath,Name,Dir,Standard,Incomplete,Imports,EmbedFiles,CgoFiles,SFiles,SysoFiles"
	args := []string{"go", "list", "-e", "-deps", "-test", "-pgo=off", "-buildvcs=false", fields}
	for _, dir := range dirs {
		args = append(args, filepath.Join(c.Root, dir))
	}
	out, err := c.Output(ctx, scratch.Command{Args: args, Dir: module, Env: l.env(c, tools)})
	built := map[string]builtPackage{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var p builtPackage
		err = decoder.Decode(&p)
		built[p.ImportPath] = p
	}
	return built, err
}

// linked returns a package and all that it imports, but for what those of the standard library import.
func linked(built map[string]builtPackage, root builtPackage) []builtPackage {
	all, seen := []builtPackage{root}, map[string]bool{}
	for i := 0; i < len(all); i++ {
		for _, imported := range all[i].Imports {
			if !seen[imported] && !built[imported].Standard {
				seen[imported] = true
				all = append(all, built[imported])
			}
		}
	}
	return all
}

// ingredientsOf cannot tell all if a package uses cgo, which takes in the system's compiler, headers and libraries, or
// if one lies in neither the repository nor the module cache.
func (l *language) ingredientsOf(
	c *lang.Copy, tools *toolchain, dir string, packages []builtPackage,
) (_ lang.Ingredients, known bool) {
	files := slices.Concat(l.index.Files(dir, true), lang.Where(l.index.Manifests, isWorkspace))
	versions := map[string]bool{}
	for _, p := range packages {
		folder, inCopy := lang.Inside(c.Root, p.Dir)
		version, cached := lang.Inside(tools.GOMODCACHE, p.Dir)
		inTree := inCopy && len(lang.Below(l.Tree.Paths(), folder)) > 0 // It may lie behind a link.
		switch {
		case p.Incomplete, len(p.CgoFiles) > 0, !inTree && !cached:
			return lang.Ingredients{}, false
		case cached:
			versions[version] = true
		default:
			files = append(files, l.filesOf(folder, p)...)
		}
	}
	settings := []string{tools.GOVERSION, tools.GOOS, tools.GOARCH, tools.Cgo, fmt.Sprint(tools.tags, tools.flags)}
	for name := range strings.FieldsSeq(runtimeSettings) {
		value, isSet := os.LookupEnv(name)
		settings = append(settings, fmt.Sprint(isSet, value))
	}
	return lang.Ingredients{
		Files: slices.Compact(slices.Sorted(slices.Values(files))),
		Rest:  fmt.Sprintf("%q %q", settings, slices.Sorted(maps.Keys(versions))),
	}, true
}

func isWorkspace(manifest string) bool { return path.Base(manifest) == "go.work" }

// filesOf returns the files from which a package of the repository is built, whatever their build constraints.
func (l *language) filesOf(folder string, p builtPackage) []string {
	files := []string{path.Join(l.index.Module(folder), "go.mod")}
	for _, name := range slices.Concat(p.EmbedFiles, p.SFiles, p.SysoFiles) {
		files = append(files, path.Join(folder, name))
	}
	for _, file := range lang.Below(l.Tree.Paths(), folder) {
		if path.Dir(file) == folder && isGo(file) && !source.IsTest(file) {
			files = append(files, file)
		}
	}
	if len(p.SFiles) > 0 { // Assembly may include a file from any folder.
		isIncludable := func(file string) bool { return lang.Among(".h .s .inc", path.Ext(file)) }
		files = append(files, lang.Where(l.Tree.Paths(), isIncludable)...)
	}
	return files
}

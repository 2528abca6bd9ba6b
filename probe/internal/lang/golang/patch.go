package golang

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/hooks"
	"github.com/guardprobe/guardprobe/scratch"
)

// frameworksFolder is the folder of a copy's store that holds the links to frameworks, and their changed files.
const frameworksFolder = "frameworks"

// An installation says where the go command finds a framework.
type installation struct {
	Dir    string
	Module struct{ Path, Dir, GoMod string }

	GOMOD, GOWORK string
}

// withFrameworks returns an overlay that also adds the hooks to the frameworks of a folder's tests. A framework that
// cannot be found, or is laid out in another way, stays as it is, and so tells no more than package testing does.
func (l *language) withFrameworks(
	ctx context.Context, c *lang.Copy, tools *toolchain, dir string, o overlay,
) (overlay, error) {
	files := map[string][]byte{}
	for _, framework := range hooks.Frameworks {
		if o.replace == nil || !framework.Specs && !o.watches || !l.index.Links(dir, framework.Package) {
			continue
		}
		found, err := l.installation(ctx, c, tools, dir, framework.Package)
		if err != nil {
			continue
		}
		patched, err := framework.Patched(func(file string) ([]byte, error) {
			return c.ReadFile(filepath.Join(found.Dir, file))
		})
		if _, cached := lang.Inside(tools.GOMODCACHE, found.Dir); cached && err == nil {
			found.Dir, err = found.relink(c, files)
		}
		if err != nil {
			continue
		}
		for file, data := range patched {
			files[filepath.Join(found.Dir, file)] = data
		}
	}
	if len(files) == 0 {
		return o, ctx.Err()
	}
	key := slices.Clone(o.flags)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		key = append(key, name, string(files[name]))
	}
	return o.with(c, filepath.Join(c.Store, frameworksFolder, lang.Digest(key...)), files)
}

func (l *language) installation(
	ctx context.Context, c *lang.Copy, tools *toolchain, dir, importPath string,
) (installation, error) {
	module := l.index.Module(dir)
	key := lang.Digest(c.Root, module, importPath, lang.Content(c.Tree, path.Join(module, "go.mod")))
	return l.installations.Get(key, func() (found installation, _ error) {
		for _, query := range []string{"go list -find -json=Dir,Module " + importPath, "go env -json GOMOD GOWORK"} {
			out, err := c.Output(ctx, scratch.Command{Args: strings.Fields(query), Dir: dir, Env: l.env(c, tools)})
			if err := errors.Join(err, json.Unmarshal(out, &found)); err != nil {
				return found, err
			}
		}
		return found, nil
	})
}

// relink takes a framework out of the module cache, where the go command allows no overlay: a replace directive, which
// it adds to the files, leads to a link. It returns the folder of the framework's package behind that link.
func (i installation) relink(c *lang.Copy, files map[string][]byte) (string, error) {
	link := filepath.Join(c.Store, frameworksFolder, lang.Digest(i.Module.Dir), filepath.Base(i.Module.Dir))
	manifest := i.GOWORK
	if manifest == "" || manifest == "off" {
		manifest = i.GOMOD
	}
	own, err := c.ReadFile(i.Module.GoMod) // The folder of an old module has none.
	data := files[manifest]
	if data == nil && err == nil {
		data, err = c.ReadFile(manifest)
	}
	if err == nil {
		data, err = replaced(data, manifest != i.GOMOD, i.Module.Path, link)
	}
	if err == nil {
		err = ensureLink(i.Module.Dir, link)
	}
	if err != nil {
		return "", err
	}
	files[manifest], files[filepath.Join(link, "go.mod")] = data, own
	return link + strings.TrimPrefix(i.Dir, i.Module.Dir), nil
}

// replaced returns a go.mod or a go.work in which a folder stands for every version of a module.
func replaced(data []byte, isWorkspace bool, module, folder string) ([]byte, error) {
	if isWorkspace {
		file, err := modfile.ParseWork("go.work", data, nil)
		if err != nil {
			return nil, err
		}
		err = file.AddReplace(module, "", folder, "")
		file.Cleanup()
		return modfile.Format(file.Syntax), err
	}
	file, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, err
	}
	err = file.AddReplace(module, "", folder, "")
	file.Cleanup()
	return modfile.Format(file.Syntax), err
}

func ensureLink(target, link string) error {
	if old, _ := os.Readlink(link); old == target {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.RemoveAll(link), os.Symlink(target, link))
}

// blamesFrameworks reports a complaint of the go command that may come from what withFrameworks added.
func blamesFrameworks(complaint string) bool {
	return strings.Contains(complaint, "overlay") || strings.Contains(complaint, "/"+frameworksFolder+"/") ||
		slices.ContainsFunc(hooks.Frameworks, func(f hooks.Framework) bool {
			return strings.Contains(complaint, "# "+f.Package)
		})
}

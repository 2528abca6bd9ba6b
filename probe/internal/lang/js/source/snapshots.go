package source

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/titled"
)

var (
	snapshotEntry = regexp.MustCompile("(?s)exports\\[`((?:[^`\\\\]|\\\\.)*) \\d+`\\] = `((?:[^`\\\\]|\\\\.)*)`")
	fileSnapshot  = regexp.MustCompile("\\.toMatchFileSnapshot\\(\\s*['\"`]([^'\"`$]+)(\\$|['\"`]\\s*[,)])")
	escaped       = regexp.MustCompile(`\\(.)`)
)

// Snapshots returns the entries that a tree stores for a test of a file.
func Snapshots(tree lang.Tree, file string, t *titled.Test) (entries string) {
	inFolder := path.Join(path.Dir(file), "__snapshots__", path.Base(file)+".snap")
	for _, stored := range []string{inFolder, file + ".snap", file + ".snapshot"} {
		for _, entry := range snapshotEntry.FindAllStringSubmatch(lang.Content(tree, stored), -1) {
			if t.OwnsSnapshot(escaped.ReplaceAllString(entry[1], "$1")) {
				entries += entry[0]
			}
		}
	}
	return entries
}

// isFileSnapshot reports a file that some test has toMatchFileSnapshot write. If the test works its name out, that is
// any file in the folder that the test spells, unless the test is in there too. One that is put to use is a product.
func (x *Index) isFileSnapshot(file string) bool {
	isTarget := slices.ContainsFunc(x.snapshotPaths(), func(target string) bool {
		return file == target || strings.HasSuffix(target, "/") && strings.HasPrefix(file, target)
	})
	return isTarget && !slices.ContainsFunc(x.tree.Paths(), func(user string) bool { return x.uses(user, file) })
}

// uses reports whether some code imports a file, or is no test and names a file of data.
func (x *Index) uses(user, file string) bool {
	if user == file || !js.IsCode(user) || Foreign(user) {
		return false
	}
	names := !js.IsCode(file) && !NamedAsTest(user) && strings.Contains(lang.Content(x.tree, user), path.Base(file))
	return names || slices.ContainsFunc(x.Modules(user), func(module string) bool { return x.Resolve(user, module) == file })
}

func (x *Index) findSnapshotPaths() (targets []string) {
	for _, file := range lang.Where(x.tree.Paths(), NamedAsTest) {
		for _, match := range fileSnapshot.FindAllStringSubmatch(lang.Content(x.tree, file), -1) {
			target := path.Join(path.Dir(file), match[1])
			if match[2] == "$" {
				target = path.Join(path.Dir(file), path.Dir(match[1]+"name")) + "/"
			}
			if target != "./" && !strings.HasPrefix(file, target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

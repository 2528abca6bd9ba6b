package golang

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// cSuffixes name the files that cgo may include from any folder. The build cache does not watch those.
var cSuffixes = []string{".h", ".hh", ".hpp", ".c", ".cc", ".cpp", ".inc"}

// Prepare points replace and use directives at the copy, and keeps go's caches from answering for other bytes.
func (l *language) Prepare(ctx context.Context, c *lang.Copy) (lang.Adaptation, error) {
	var a lang.Adaptation
	for _, file := range l.index.Manifests {
		f, err := inject.Read(c.Tree, file)
		_, vendored := c.Tree.Mode(path.Join(path.Dir(file), "vendor/modules.txt"))
		if err != nil || f.Absent || vendored {
			continue
		}
		if data, changed := l.repoint(c, f.Data, filepath.Join(l.Checkout, path.Dir(file)), true); changed {
			f.Data = data
			a.Files = append(a.Files, f)
		}
	}
	env, err := l.outerWorkspace(c)
	if err != nil {
		return a, err
	}
	if tools, err := l.toolchain(ctx, c, ".", nil); err == nil {
		env = append(env, l.goflags(c, tools))
	}
	a.Env = slices.Concat(env, cgoBuster(c))
	return a, ctx.Err()
}

// repoint rewrites the folder paths of a go.mod or go.work that stands in dir, so that from the copy each leads to
// the copy's twin of that folder, or to the folder itself if it is outside the repository.
func (l *language) repoint(c *lang.Copy, data []byte, dir string, inCopy bool) ([]byte, bool) {
	manifest, err := modfile.ParseLax("go.mod", data, nil) // It keeps the directives of go.work without reading them.
	if err != nil {
		return data, false
	}
	changed := false
	for _, word := range folderWords(manifest.Syntax) {
		old := strings.Trim(*word, "\"`")
		target := lang.Absolute(dir, old)
		if resolved, err := filepath.EvalSymlinks(target); err == nil && filepath.IsAbs(old) {
			target = resolved
		}
		if rel, ok := lang.Inside(l.Checkout, target); ok {
			if inCopy && !filepath.IsAbs(old) {
				continue
			}
			target = filepath.Join(c.Root, rel)
		}
		if target != old {
			*word, changed = modfile.AutoQuote(target), true
		}
	}
	return modfile.Format(manifest.Syntax), changed
}

// folderWords returns the words of use and replace directives that name folders.
func folderWords(syntax *modfile.FileSyntax) []*string {
	var words []*string
	add := func(verb string, line *modfile.Line) {
		last := &line.Token[len(line.Token)-1]
		if verb == "use" || verb == "replace" && modfile.IsDirectoryPath(strings.Trim(*last, "\"`")) {
			words = append(words, last)
		}
	}
	for _, stmt := range syntax.Stmt {
		switch stmt := stmt.(type) {
		case *modfile.Line:
			add(stmt.Token[0], stmt)
		case *modfile.LineBlock:
			for _, line := range stmt.Line {
				add(stmt.Token[0], line)
			}
		}
	}
	return words
}

// outerWorkspace stands in for a go.work above the checkout, and hides one that is only above the cache.
func (l *language) outerWorkspace(c *lang.Copy) ([]string, error) {
	file := os.Getenv("GOWORK")
	if file == "off" || strings.HasPrefix(file, l.Checkout+string(filepath.Separator)) {
		return nil, nil
	}
	if file == "" || file == "auto" {
		if slices.ContainsFunc(l.index.Manifests, func(m string) bool { return path.Base(m) == "go.work" }) {
			return nil, nil
		}
		file = lang.Above(l.Checkout, "go.work")
	}
	switch {
	case file == "" && lang.Above(c.Root, "go.work") != "":
		return []string{"GOWORK=off"}, nil
	case file == "":
		return nil, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	data, _ = l.repoint(c, data, filepath.Dir(file), false)
	standIn := filepath.Join(c.Store, "workspace", "go.work")
	if sums, err := os.ReadFile(file + ".sum"); err == nil {
		if err := c.Ensure(standIn+".sum", sums); err != nil {
			return nil, err
		}
	}
	return []string{"GOWORK=" + standIn}, c.Ensure(standIn, data)
}

// cgoBuster gives builds under a defect in C code a cache key of their own.
func cgoBuster(c *lang.Copy) []string {
	var key []string
	for _, f := range c.Defect {
		if slices.Contains(cSuffixes, path.Ext(f.Path)) {
			key = append(key, f.Path, string(f.Data))
		}
	}
	if key == nil {
		return nil
	}
	return []string{"CGO_CPPFLAGS=" + os.Getenv("CGO_CPPFLAGS") + " -DGUARDPROBE_" + lang.Digest(key...)}
}

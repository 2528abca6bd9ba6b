package load

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// listed is go list's account of one package.
type listed struct {
	ImportPath, Name, Dir, ForTest, Export            string
	GoFiles, CgoFiles, InvalidGoFiles, IgnoredGoFiles []string
	EmbedFiles, TestEmbedFiles, XTestEmbedFiles       []string
	Imports                                           []string
	ImportMap                                         map[string]string
	Module                                            *packages.Module
	Error                                             *struct{ Pos, Err string }
	DepsErrors                                        []*struct{ Pos, Err string }
}

const listedFields = "-json=ImportPath,Name,Dir,ForTest,Export,GoFiles,CgoFiles,InvalidGoFiles,IgnoredGoFiles," +
	"EmbedFiles,TestEmbedFiles,XTestEmbedFiles,Imports,ImportMap,Module,Error,DepsErrors"

func (w Workspace) run(ctx context.Context, dir string, args []string) ([]byte, error) {
	if w.Go != nil {
		return w.Go(ctx, dir, args)
	}
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, w.Env, &complaint
	cmd.Env = append(cmd.Environ(), "PWD="+dir)
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("`go %s` fails: %w: %s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return out, err
}

// goList runs go list on a state, and returns the packages in its order.
func (l *Loader) goList(ctx context.Context, s state, flags, patterns []string) ([]*packages.Package, error) {
	temp, err := os.MkdirTemp(l.tools.Temp, "guardprobe-overlay-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	root, err := l.shadow(s, temp)
	if err != nil {
		return nil, err
	}
	// Profile-guided builds would list each package once more, and version control adds only time.
	args := slices.Concat([]string{"list", "-e", listedFields}, l.tools.Flags, flags)
	args = append(args, "-pgo=off", "-buildvcs=false")
	if len(s.overlay) > 0 {
		args = append(args, "-overlay="+filepath.Join(temp, overlayList))
		if err := l.writeOverlay(s, temp, root); err != nil {
			return nil, err
		}
	}
	out, err := l.tools.run(ctx, moved(l.dir, l.root, root), slices.Concat(args, []string{"--"}, patterns))
	switch {
	case err != nil && (len(out) == 0 || ctx.Err() != nil): // With output, the failure is in some package's Errors.
		return nil, fmt.Errorf("list Go packages: %w", err)
	case len(out) == 0:
		return nil, fmt.Errorf("the go command found no package; check that `go list` works in %s", l.dir)
	}
	var all []*packages.Package
	earlier := map[string]*packages.Package{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("read the answer of go list: %w", err)
		}
		if earlier[p.ImportPath] == nil {
			p.Dir = moved(p.Dir, root, l.root)
			earlier[p.ImportPath] = p.convert(earlier)
			all = append(all, earlier[p.ImportPath])
		}
	}
	return all, nil
}

const overlayList = "overlay.json"

// writeOverlay writes a state's files to temp, for a go command that finds the repository at root.
func (l *Loader) writeOverlay(s state, temp, root string) error {
	dir, err := os.OpenRoot(temp)
	if err != nil {
		return err
	}
	defer dir.Close()
	replace := map[string]string{}
	for name, data := range s.overlay {
		base := strconv.Itoa(len(replace)) + "-" + filepath.Base(name)
		if err := dir.WriteFile(base, data, 0o600); err != nil {
			return err
		}
		replace[moved(name, l.root, root)] = filepath.Join(temp, base)
	}
	list, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return err
	}
	return dir.WriteFile(overlayList, list, 0o600)
}

// convert links a package to the earlier ones that it imports, which leaves out an import that closes a cycle.
func (l listed) convert(earlier map[string]*packages.Package) *packages.Package {
	path, _, _ := strings.Cut(l.ImportPath, " ") // A test variant is called "p [q.test]".
	p := &packages.Package{
		ID: l.ImportPath, PkgPath: path, Name: l.Name, Dir: l.Dir, ForTest: l.ForTest, Module: l.Module,
		GoFiles:      l.absolute(l.GoFiles, l.CgoFiles),
		IgnoredFiles: l.absolute(l.IgnoredGoFiles),
		EmbedFiles:   l.absolute(l.EmbedFiles, l.TestEmbedFiles, l.XTestEmbedFiles),
		ExportFile:   l.Export,
		Imports:      map[string]*packages.Package{},
	}
	if len(p.GoFiles) == 0 {
		p.GoFiles = l.absolute(l.InvalidGoFiles) // Checking them yields the reason why the package does not build.
	}
	for _, id := range l.Imports {
		if earlier[id] != nil {
			p.Imports[id] = earlier[id]
		}
	}
	for written, id := range l.ImportMap {
		if earlier[id] != nil {
			delete(p.Imports, id)
			p.Imports[written] = earlier[id]
		}
	}
	for _, e := range slices.Insert(l.DepsErrors, 0, l.Error) {
		if e != nil {
			p.Errors = append(p.Errors, packages.Error{Pos: e.Pos, Msg: e.Err, Kind: packages.ListError})
		}
	}
	return p
}

func (l listed) absolute(lists ...[]string) []string {
	names := slices.Concat(lists...)
	for i, name := range names {
		if !filepath.IsAbs(name) {
			names[i] = filepath.Join(l.Dir, name)
		}
	}
	return names
}

const vendorList = "modules.txt"

// shadow returns the root that the go command is to see. It reads vendor/modules.txt past any overlay,
// so where a state changes such a list, that is a tree in temp with the real file, and links to all the rest.
func (l *Loader) shadow(s state, temp string) (string, error) {
	if s.vendorLists == nil {
		return l.root, nil
	}
	temp, err := filepath.EvalSymlinks(temp)
	if err != nil {
		return "", err
	}
	root := filepath.Join(temp, "root")
	for _, name := range s.vendorLists {
		list := moved(name, l.root, root)
		if err := os.MkdirAll(filepath.Dir(list), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(list, s.overlay[name], 0o600); err != nil {
			return "", err
		}
	}
	return root, linkRest(l.root, root)
}

// moved returns what a name under one folder is called under another.
func moved(name, from, to string) string {
	if rest, ok := strings.CutPrefix(name, from); ok {
		return to + rest
	}
	return name
}

// linkRest links into shadow whatever it lacks of dir.
func linkRest(dir, shadow string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		from, to := filepath.Join(dir, entry.Name()), filepath.Join(shadow, entry.Name())
		info, err := os.Lstat(to)
		switch {
		case err != nil:
			err = os.Symlink(from, to)
		case info.IsDir():
			err = linkRest(from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

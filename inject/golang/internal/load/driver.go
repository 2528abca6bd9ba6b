package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// An answer is what a driver tells go/packages. It names only files in a private folder.
type answer struct {
	dir      string
	files    map[string][]byte
	standIns map[string]string // For each Go file, one that holds only its name.
	packages map[string]*packages.Package
}

func (a *answer) add(data []byte) string {
	name := filepath.Join(a.dir, strconv.Itoa(len(a.files)))
	a.files[name] = data
	return name
}

func (a *answer) addSource(p *packages.Package) {
	described := &packages.Package{ID: p.ID, Name: p.Name, PkgPath: p.PkgPath, Imports: p.Imports}
	for _, name := range p.GoFiles {
		if a.standIns[name] == "" {
			a.standIns[name] = a.add([]byte(name))
		}
		described.CompiledGoFiles = append(described.CompiledGoFiles, a.standIns[name])
	}
	a.packages[p.ID] = described
}

// addExport describes a compiled package. go/packages must know all that its types mention, but won't open those.
func (a *answer) addExport(path string, e *export) {
	if e == nil || e.data == nil {
		return
	}
	for id, mentioned := range e.mentions {
		if a.packages[id] == nil {
			a.packages[id] = &packages.Package{ID: id, Name: mentioned.Name(), PkgPath: id, ExportFile: os.DevNull}
		}
	}
	p := a.packages[path]
	p.ExportFile = a.add(e.data)
	p.Imports = map[string]*packages.Package{}
	for id := range e.mentions {
		if id != path {
			p.Imports[id] = a.packages[id]
		}
	}
}

// check has go/packages check the wanted packages in full, and the declarations of the other sources.
func (l *Loader) check(
	ctx context.Context, s state, wanted, sources []*packages.Package, compiled map[string]bool,
) ([]*packages.Package, error) {
	if l.arch == "" {
		out, err := l.tools.run(ctx, l.dir, []string{"env", "GOARCH"})
		if err != nil {
			return nil, err
		}
		l.arch = strings.TrimSpace(string(out))
	}
	dir, err := os.MkdirTemp("", "guardprobe-types-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	a := &answer{dir, map[string][]byte{}, map[string]string{}, map[string]*packages.Package{}}
	for _, p := range sources {
		a.addSource(p)
	}
	for path := range compiled {
		a.addExport(path, l.exports[[2]string{s.manifests, path}])
	}
	response := packages.DriverResponse{
		Compiler: "gc", Arch: l.arch, GoVersion: language(sources), Packages: slices.Collect(maps.Values(a.packages)),
	}
	for _, p := range wanted {
		response.Roots = append(response.Roots, p.ID)
	}
	text, err := json.Marshal(response)
	pattern := a.add(text)
	for name, data := range a.files {
		err = errors.Join(err, os.WriteFile(name, data, 0o600))
	}
	if err != nil {
		return nil, err
	}
	checked, err := packages.Load(&packages.Config{
		Context: ctx,
		Mode:    packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo,
		Env:     []string{"GOPACKAGESDRIVER=cat"}, // A driver gets the patterns as arguments, and prints the answer.
		Dir:     dir,
		Fset:    l.fset,
		ParseFile: func(_ *token.FileSet, _ string, standIn []byte) (*ast.File, error) {
			return l.parse(s, string(standIn))
		},
	}, pattern)
	for i, found := range checked {
		p := *wanted[i]
		p.Fset, p.Syntax, p.Types, p.TypesInfo = found.Fset, found.Syntax, found.Types, found.TypesInfo
		p.Errors = slices.DeleteFunc(found.Errors, func(e packages.Error) bool { return e.Kind != packages.ParseError })
		p.TypeErrors = slices.DeleteFunc(found.TypeErrors, func(e types.Error) bool {
			return strings.HasPrefix(e.Msg, "could not import C ") // Only cgo knows what C declares.
		})
		checked[i] = &p
	}
	return checked, err
}

// language returns the latest minor version of Go that the packages' modules ask for, or zero for any.
// A driver can give only one for all.
func language(sources []*packages.Package) (latest int) {
	for _, p := range sources {
		if p.Module == nil || p.Module.GoVersion == "" {
			return 0
		}
		minor, _ := strconv.Atoi(strings.TrimPrefix(version.Lang("go"+p.Module.GoVersion), "go1."))
		latest = max(latest, minor)
	}
	return latest
}

func (l *Loader) parse(s state, name string) (file *ast.File, err error) {
	data, overlaid := s.overlay[name]
	key := [2]string{name, fmt.Sprintf("%t %s", overlaid, data)}
	if known, ok := l.parsed.Load(key); ok {
		return known.(*ast.File), nil
	}
	if !overlaid {
		data, err = l.tools.ReadFile(name)
	}
	if err == nil {
		file, err = parser.ParseFile(l.fset, l.Relative(name), data, parser.ParseComments|parser.SkipObjectResolution)
	}
	if err != nil {
		return nil, packages.Error{Msg: err.Error(), Kind: packages.ParseError}
	}
	l.parsed.Store(key, file)
	return file, nil
}

package source

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
)

// A kind says how a folder with no tracked file in it gets into a copy.
type kind int

const (
	ordinary    kind = iota // Its files are copied.
	cache                   // It is left out.
	environment             // It becomes a link.
	packages                // It becomes a folder of links.
)

// caches are folders that tools fill by themselves. A copy of one could answer for code that has since changed.
var caches = []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox",
	".turbo", ".parcel-cache", ".nyc_output", ".vite", ".vite-temp", ".vitest"}

// packageCaches are the other such folders in node_modules.
var packageCaches = []string{".cache", ".tmp", ".vitest-cache", ".experimental-vitest-cache"}

// divert reports whether name is, or lies in, a folder that is not copied file by file.
// It adds that folder's stand-in once.
func (s *scan) divert(name string) bool {
	if len(name) <= len(s.prefix) || name == "." {
		return false
	}
	k, known := s.kinds[name]
	if known {
		return k != ordinary
	}
	if s.divert(path.Dir(name)) {
		return true
	}
	k = s.classify(name)
	s.kinds[name] = k
	switch k {
	case cache:
		s.tree.Omitted = append(s.tree.Omitted, name)
	case environment:
		s.link(name, s.abs(name), true)
	case packages:
		s.linkPackages(name)
	}
	return k != ordinary
}

func (s *scan) classify(name string) kind {
	abs, base := s.abs(name), path.Base(name)
	if abs == s.checkout.Cache {
		return cache
	}
	if info, err := os.Stat(abs); err != nil || !info.IsDir() || s.tracks(name) {
		return ordinary
	}
	switch {
	case slices.Contains(caches, base) || s.otherWorkTree(abs):
		return cache
	case base == "node_modules":
		return packages
	case exists(filepath.Join(abs, "pyvenv.cfg")) || exists(filepath.Join(abs, "conda-meta", "history")):
		return environment
	}
	return ordinary
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// otherWorkTree reports whether a folder is a linked work tree,
// which is another state of a project and no part of this one.
func (s *scan) otherWorkTree(abs string) bool {
	pointer, err := os.ReadFile(filepath.Join(abs, ".git"))
	return err == nil && s.repo != nil && path.Base(path.Dir(strings.TrimSpace(string(pointer)))) == "worktrees"
}

// linkPackages stands in for node_modules, a scope or .bin with a real folder,
// so that what tools add there stays in the copy.
func (s *scan) linkPackages(folder string) {
	s.tree.Folders = append(s.tree.Folders, Folder{folder, true})
	entries, _ := os.ReadDir(s.abs(folder))
	for _, entry := range entries {
		base := entry.Name()
		name := folder + "/" + base
		switch {
		case slices.Contains(caches, base) || slices.Contains(packageCaches, base):
		case entry.Type().IsRegular() && path.Base(folder) != ".bin":
			if f, err := s.stat(name); err == nil && f.pin(s.started) == nil {
				s.tree.Borrowed = append(s.tree.Borrowed, f)
			}
		case path.Base(folder) == "node_modules" && (base == ".bin" || base[0] == '@'):
			s.linkPackages(name)
		case entry.IsDir():
			s.link(name, s.abs(name), true)
		default:
			s.linkPackage(name)
		}
	}
}

// linkPackage follows a link in node_modules. One that ends among the project's own files is a workspace package.
func (s *scan) linkPackage(name string) {
	target := s.abs(name)
	// Each round resolves a link whose end is missing, such as a program that is not built yet.
	for range 8 {
		target = disk.Resolve(target)
		next, err := os.Readlink(target)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(target), next)
		}
		target = next
	}
	rel, inside := disk.Within(s.root, target)
	s.link(name, target, !inside || slices.Contains(strings.Split(rel, "/"), "node_modules"))
}

func (s *scan) link(name, target string, outward bool) {
	f := &File{Path: name, Mode: LinkMode, Ignored: true, Outward: outward, origin: s.origin}
	f.hold([]byte(target))
	s.tree.Borrowed = append(s.tree.Borrowed, f)
}

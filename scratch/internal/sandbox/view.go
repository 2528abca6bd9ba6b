package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
)

// A kind says what the sandbox has at a path.
type kind int

const (
	readOnly kind = iota + 1 // The host's file or folder.
	writable                 // A folder of the host, and writes reach it.
	link                     // A link like the host's.
	blank                    // An empty folder, where the host's would show.
	private                  // An empty folder in memory, which may be written to and ends with the process.
	folder                   // An empty folder that only has to exist.
	masked                   // A file that cannot be opened, where the host's would show.
)

type mount struct {
	kind   kind
	source string // The host's path, or a link's target.
}

// A View is the file system that a sandboxed process sees. It is empty but for what is added.
// Every file has the path that it has on the host.
type View struct {
	host   Host
	mounts map[string]mount // By real path.
	seen   map[string]bool  // Installations that were looked through.
}

// show adds a file or folder read-only, with the links that lead to it, and returns its real path.
// It returns nothing for one that is missing or off limits.
func (v *View) show(name string) string {
	resolved, links := v.follow(name)
	if resolved == "" || v.offLimits(resolved) {
		return ""
	}
	maps.Copy(v.mounts, links)
	if _, taken := v.mounts[resolved]; !taken {
		v.mounts[resolved] = mount{readOnly, resolved}
	}
	return resolved
}

func (v *View) showIn(dir string, names ...string) {
	for _, name := range names {
		v.show(filepath.Join(dir, name))
	}
}

// follow resolves an absolute path, and returns the links on its way. It gives up at a link that is
// the subject's, because the subject must not choose what it sees.
func (v *View) follow(name string) (resolved string, links map[string]mount) {
	if !filepath.IsAbs(name) {
		return "", nil
	}
	const mostLinks = 40
	resolved, links = "/", map[string]mount{}
	for rest, followed := strings.Split(name, "/"), 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil {
			return "", nil
		}
		if info.Mode()&os.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target, err := os.Readlink(next)
		followed++
		if err != nil || followed > mostLinks || v.subjects(next) {
			return "", nil
		}
		links[next], rest = mount{link, target}, append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved, links
}

// subjects reports whether a real path is, or holds, one of the subject's own files.
func (v *View) subjects(resolved string) bool {
	rel, inside := disk.Within(v.host.Checkout, resolved)
	return inside && (rel == "." || v.host.Owns(rel))
}

// offLimits reports whether showing a real path would show a folder that holds more than tools.
func (v *View) offLimits(resolved string) bool {
	home := disk.Resolve(v.host.Home)
	for _, dir := range []string{home, home + "/.cache", home + "/.config", home + "/.local/share", v.host.Checkout,
		v.host.Cache,
		disk.Resolve(os.TempDir()), "/tmp", "/etc", "/run", "/var/tmp"} {
		if within(resolved, dir) && !slices.Contains(systemFolders, resolved) {
			return true
		}
	}
	return v.subjects(resolved) || within("/proc", resolved) || within("/dev", resolved) ||
		within(home+"/.ssh", resolved) ||
		within(home+"/.gnupg", resolved)
}

// hide covers a file or folder, in case it lies in a folder that is shown.
func (v *View) hide(name string) {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		v.mounts[resolved] = mount{kind: masked}
	} else if v.mounts[resolved].kind != folder || above(v.mounts, resolved) == readOnly {
		v.mounts[resolved] = mount{kind: blank}
	}
}

// Shows reports whether a real path is one that the view has from the host.
func (v *View) Shows(resolved string) bool {
	return v.mounts[resolved].kind == readOnly || v.mounts[resolved].kind == 0 && above(v.mounts, resolved) == readOnly
}

// above returns the kind of the nearest mount that holds a path, or zero.
func above(mounts map[string]mount, name string) kind {
	for dir := filepath.Dir(name); dir != name; name, dir = dir, filepath.Dir(dir) {
		if k := mounts[dir].kind; k != 0 && k != link && k != folder {
			return k
		}
	}
	return 0
}

// arguments returns bubblewrap's options for the mounts. Outer ones come first, and needless ones are left out.
func arguments(mounts map[string]mount, privateOptions []string) []string {
	var args, seal []string
	for _, name := range slices.Sorted(maps.Keys(mounts)) {
		m, outer := mounts[name], above(mounts, name)
		switch shown := outer == readOnly; {
		case outer == writable: // The subject decides what is there, so nothing is mounted on it.
		case m.kind == writable:
			args = append(args, "--bind", m.source, name)
		case m.kind == private:
			args = append(append(args, privateOptions...), "--tmpfs", name)
		case m.kind == readOnly && !shown:
			args = append(args, "--ro-bind-try", m.source, name)
		case m.kind == link && !shown:
			args = append(args, "--symlink", m.source, name)
		case m.kind == folder && !shown:
			args = append(args, "--dir", name)
		case m.kind == blank && shown:
			args, seal = append(args, "--tmpfs", name), append(seal, "--remount-ro", name)
		case m.kind == masked && shown:
			args = append(args, "--ro-bind", os.DevNull, name)
		}
	}
	return slices.Concat(args, []string{"--proc", "/proc", "--dev", "/dev"}, seal, []string{"--remount-ro", "/"})
}

func within(dir, name string) bool {
	_, inside := disk.Within(dir, name)
	return inside
}

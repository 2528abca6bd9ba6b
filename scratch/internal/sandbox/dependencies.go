package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// dependency shows what a virtual environment or an entry of node_modules leads to. Anything but
// an environment or a package stays out, since a manifest can make an installer link to any folder.
func (v *View) dependency(name string) {
	resolved, _ := v.follow(name)
	switch modules := outermostModules(resolved); {
	case resolved == "":
	case exists(resolved, "pyvenv.cfg") || exists(resolved, "conda-meta"):
		v.environment(name)
	case modules != "":
		v.show(modules) // A package finds its own dependencies beside it.
		v.show(name)
	case exists(resolved, "package.json") && !within(v.host.Checkout, resolved):
		v.show(name)
		v.hide(filepath.Join(resolved, ".git"))
		v.hide(filepath.Join(resolved, ".npmrc"))
		v.hide(filepath.Join(resolved, ".env"))
	}
}

// outermostModules returns the first node_modules folder on a path, or nothing.
func outermostModules(name string) string {
	if before, _, found := strings.Cut(name+"/", "/node_modules/"); found {
		return before + "/node_modules"
	}
	return ""
}

func (v *View) python() {
	for _, name := range []string{"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONHOME"} {
		v.installation(os.Getenv(name))
	}
	userBase := cmp.Or(os.Getenv("PYTHONUSERBASE"), filepath.Join(v.host.Home, ".local"))
	for _, site := range glob(userBase, "lib/python*/site-packages") {
		v.sitePackages(site)
	}
}

// environment shows a virtual environment, the Python behind it, and the folders that it adds to the import path.
func (v *View) environment(dir string) {
	v.seen[dir] = true
	if v.show(dir) == "" {
		return
	}
	for _, name := range []string{"pip.conf", ".condarc", "etc/npmrc"} {
		v.hide(filepath.Join(dir, name))
	}
	v.program(filepath.Join(dir, "bin/python"))
	for _, line := range lines(filepath.Join(dir, "pyvenv.cfg")) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			for _, python := range glob(strings.TrimSpace(value), "python*") {
				v.program(python)
			}
		}
	}
	for _, site := range glob(dir, "lib*/p*/site-packages") {
		v.sitePackages(site)
	}
}

var addedSite = regexp.MustCompile(`addsitedir\(r?["'](/[^"']+)`)

// sitePackages shows a folder of Python packages, and those that its .pth files name.
func (v *View) sitePackages(dir string) {
	resolved := v.show(dir)
	if resolved == "" || v.seen[resolved] {
		return
	}
	v.seen[resolved] = true
	for _, file := range glob(dir, "*.pth") {
		for _, line := range lines(file) {
			if match := addedSite.FindStringSubmatch(line); match != nil {
				line = match[1]
			}
			v.importFolder(absolute(dir, line))
		}
	}
}

// importFolder shows a folder on Python's import path. One of the subject's is there but empty: Python
// drops a missing folder from its path, and a runner could then not tell what to replace with the copy's.
func (v *View) importFolder(name string) {
	switch resolved, _ := v.follow(name); {
	case resolved == "":
	case v.subjects(resolved):
		v.mounts[resolved] = mount{kind: folder}
	case len(glob(resolved, "*.py"))+len(glob(resolved, "*/*.py")) > 0:
		v.sitePackages(name)
		v.hide(filepath.Join(resolved, ".git"))
		v.hide(filepath.Join(resolved, ".env"))
	}
}

package scratch

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/git"
	"github.com/guardprobe/guardprobe/scratch/internal/sandbox"
)

// Environ returns the children's environment: ours, without the variables that redirect git, with TMPDIR at Temp,
// and with every path into the checkout pointing into the copy. In a sandbox it has only the settings of toolchains.
// Of two values for a name, the later extra wins.
func (c *Copy) Environ(extra ...string) []string { return override(c.environ, extra) }

func override(base, extra []string) []string {
	env := append(make([]string, 0, len(base)+len(extra)+1), base...)
	for _, variable := range extra {
		name, _, _ := strings.Cut(variable, "=")
		env = append(slices.DeleteFunc(env, func(old string) bool {
			return len(old) > len(name) && old[len(name)] == '=' && old[:len(name)] == name
		}), variable)
	}
	return env
}

var (
	// homes hold toolchains and caches that are keyed by content. Some CI systems keep them in the checkout.
	homes = []string{
		"HOME", "GOROOT", "GOCACHE", "GOMODCACHE", "XDG_CACHE_HOME", "GUARDPROBE_CACHE", "GIT_CONFIG_GLOBAL",
		"GIT_CONFIG_SYSTEM",
	}
	// searches may name a toolchain in a folder that is too large to copy.
	searches = []string{"PATH", "GOPATH", "LD_LIBRARY_PATH"}
)

// inherit works out the environment. The omitted paths of the checkout are not in the copy.
func (c *Copy) inherit(omitted []string) []string {
	var env []string
	ours := git.Environ()
	if c.Sandboxed() {
		ours = sandbox.Environ(c.enclosure.builds)
	}
	for _, variable := range ours {
		switch name, value, _ := strings.Cut(variable, "="); {
		case name == "OLDPWD" || name == "GOTMPDIR":
		case slices.Contains(homes, name):
			env = append(env, variable)
		case slices.Contains(searches, name):
			env = append(env, name+"="+c.repoint(value, omitted))
		default:
			env = append(env, name+"="+c.repoint(value, nil))
		}
	}
	ceilings := filepath.Dir(c.Root) + string(filepath.ListSeparator) + filepath.Dir(c.Temp)
	return override(env, []string{"TMPDIR=" + c.Temp, "PWD=" + c.Root, "GIT_CEILING_DIRECTORIES=" + ceilings})
}

// absolutePath finds a path at the start of a value, in a list, after a flag or in a file URL.
var absolutePath = regexp.MustCompile(`(^|file://|[\s:;,="']|(?:^|\s)-[A-Za-z])(/[^\s:;,"']*)`)

// repoint rewrites the paths in a value that lead into the checkout, but for those in the spared folders or the cache.
func (c *Copy) repoint(value string, spared []string) string {
	var out strings.Builder
	for {
		match := absolutePath.FindStringSubmatchIndex(value)
		if match == nil {
			return out.String() + value
		}
		start, end := match[4], match[5]
		if root := start + len(c.checkout); root > end && strings.HasPrefix(value[start:], c.checkout) {
			// The checkout's own path has a space or another separator in it.
			end = root + strings.IndexAny(value[root:]+" ", " \t\n:;,\"'")
		}
		out.WriteString(value[:start] + c.repointPath(value[start:end], spared))
		value = value[end:]
	}
}

func (c *Copy) repointPath(name string, spared []string) string {
	rel, inside := intoCheckout(c.checkout, name)
	_, cached := disk.Within(filepath.Dir(filepath.Dir(c.slot.Dir)), name)
	_, checkoutCached := disk.Within(filepath.Dir(filepath.Dir(c.slot.Dir)), c.checkout)
	if !inside || cached && !checkoutCached ||
		slices.ContainsFunc(spared, func(dir string) bool { return strings.HasPrefix(rel+"/", dir+"/") }) {
		return name
	}
	moved := filepath.Join(c.Root, filepath.FromSlash(rel))
	if strings.HasSuffix(name, "/") {
		moved += "/"
	}
	return moved
}

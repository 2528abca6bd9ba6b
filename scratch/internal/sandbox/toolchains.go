package sandbox

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
)

// A Host says what of this machine a view is made from.
type Host struct {
	Home, Checkout, Cache string
	// Whether a path from the checkout's root is, or holds, a file of the subject.
	Owns         func(path string) bool
	Dependencies []string // Virtual environments and entries of node_modules in the checkout.
	Objects      []string // Git's object folders.
	Hidden       []string
}

var (
	systemFolders = []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store",
		"/sys/devices/system/cpu",
	}

	// systemSettings are the globs under /etc that programs need and that hold no credentials.
	systemSettings = strings.Fields(`alternatives ld.so.cache ld.so.conf ld.so.conf.d ld-musl-*.path passwd group
		nsswitch.conf hosts localtime timezone os-release protocols services mime.types fonts ssl/certs ssl/cert.pem
		pki/tls/certs pki/ca-trust/extracted crypto-policies java java-* maven/m2.conf maven/logging python3*`)

	// programs are the names by which an installation is known.
	// Any other program on PATH comes with its own folder only.
	programs = strings.Fields(
		"go python python3 pytest uv node npm npx pnpm yarn bun deno cargo rustc java mvn gradle ruby php git cc " +
			"gcc clang",
	)

	// installed are the parts of an installation, and managed those of a version manager such as pyenv.
	// Their settings are not among them.
	installed = strings.Fields("bin lib lib64 libexec include")
	managed   = strings.Fields("bin lib libexec shims plugins pyenv.d rbenv.d version versions installs")
)

// NewView returns the system folders, and the toolchains and dependencies wherever they are installed.
// It runs no program.
func NewView(host Host) *View {
	v := &View{host: host, mounts: map[string]mount{}, seen: map[string]bool{}}
	v.system()
	v.searchPath()
	v.golang()
	v.rust()
	v.java()
	v.python()
	for _, name := range host.Dependencies {
		v.dependency(name)
	}
	for _, dir := range host.Objects {
		v.objects(dir)
	}
	for _, name := range append([]string{host.Checkout, host.Cache, "/usr/etc", "/usr/local/etc"}, host.Hidden...) {
		v.hide(name)
	}
	_, toHome := v.follow(host.Home)
	maps.Copy(v.mounts, toHome)
	for _, dir := range []string{disk.Resolve(host.Home), "/tmp", "/var/tmp"} {
		v.mounts[dir] = mount{kind: private}
	}
	return v
}

func (v *View) system() {
	for _, dir := range systemFolders {
		v.show(dir)
	}
	for _, pattern := range systemSettings {
		for _, name := range glob("/etc", pattern) {
			v.show(name)
		}
	}
	v.showIfPlain("/etc/maven/settings.xml")
}

// searchPath shows the folders on PATH, and what their programs need.
func (v *View) searchPath() {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		resolved := v.show(dir)
		switch {
		case resolved == "":
			continue
		case filepath.Base(resolved) == "shims":
			v.showIn(filepath.Dir(resolved), managed...)
			v.showIn(v.host.Home, ".tool-versions", ".python-version")
		case filepath.Base(resolved) == ".bin":
			v.dependency(resolved)
		}
		for _, name := range programs {
			v.program(filepath.Join(dir, name))
		}
	}
	for _, name := range []string{"LD_LIBRARY_PATH", "NODE_PATH", "PYTHONPATH"} {
		for _, dir := range filepath.SplitList(os.Getenv(name)) {
			v.show(dir)
		}
	}
}

// program shows a program and the installation that it is part of.
// A link may be part of one too, as in a virtual environment.
func (v *View) program(name string) {
	resolved := v.show(name)
	if resolved == "" {
		return
	}
	if modules := outermostModules(resolved); modules != "" {
		v.show(modules)
	}
	for _, dir := range []string{filepath.Dir(name), filepath.Dir(resolved)} {
		if filepath.Base(dir) == "bin" {
			v.installation(filepath.Dir(dir))
		}
	}
}

func (v *View) installation(prefix string) {
	if v.seen[prefix] || !filepath.IsAbs(prefix) {
		return
	}
	v.seen[prefix] = true
	switch {
	case exists(prefix, "pyvenv.cfg") || exists(prefix, "conda-meta"):
		v.environment(prefix)
	case exists(prefix, "pkg/tool"):
		v.show(prefix) // A GOROOT.
	case exists(prefix, "bin/m2.conf") || exists(prefix, "lib/jvm.cfg"):
		v.show(prefix) // Maven or a JDK.
		v.hideUnlessPlain(filepath.Join(prefix, "conf/settings.xml"))
	case disk.Resolve(prefix) != disk.Resolve(v.host.Home):
		v.showIn(prefix, installed...)
	}
}

func (v *View) golang() {
	settings := goSettings(v.host.Home)
	v.show(settings["GOROOT"])
	v.show(settings["GOMODCACHE"])
	v.hide(filepath.Join(settings["GOMODCACHE"], "cache/vcs")) // These clones name their remotes.
	for _, dir := range filepath.SplitList(settings["GOPATH"]) {
		v.showIn(dir, "pkg/sumdb") // A downloaded toolchain is checked against it at each start.
	}
}

func (v *View) rust() {
	v.showIn(cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(v.host.Home, ".rustup")), "toolchains", "settings.toml")
	cargo := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(v.host.Home, ".cargo"))
	if resolved, _ := v.follow(cargo); resolved != "" && !v.offLimits(resolved) {
		v.showIn(cargo, "bin", "registry", "git")
		v.showIfPlain(filepath.Join(cargo, "config.toml"))
		v.mounts[resolved] = mount{kind: private} // Cargo keeps its lock there.
	}
}

func (v *View) java() {
	for _, name := range []string{"JAVA_HOME", "MAVEN_HOME", "M2_HOME"} {
		v.installation(os.Getenv(name))
	}
	v.showIn(v.host.Home, ".m2/repository", ".m2/wrapper")
	v.showIfPlain(filepath.Join(v.host.Home, ".m2/settings.xml"))
}

// objects shows a folder of git's objects, and those that it borrows from.
func (v *View) objects(dir string) {
	resolved := v.show(dir)
	if resolved == "" || v.seen[resolved] {
		return
	}
	v.seen[resolved] = true
	for _, line := range lines(filepath.Join(resolved, "info/alternates")) {
		if other := absolute(resolved, line); filepath.Base(other) == "objects" {
			v.objects(other)
		}
	}
}

var credential = regexp.MustCompile(
	`(?i)token|passw|passphrase|secret|credential|authoriz|<server>|\[env\]|://[^/\s]*@`,
)

// plain reports whether a file of settings has no sign of a credential. Cargo and Maven need theirs
// to find what was downloaded through a mirror.
func plain(name string) bool {
	data, err := os.ReadFile(name)
	return err == nil && !credential.Match(data)
}

func (v *View) showIfPlain(name string) {
	if plain(name) {
		v.show(name)
	}
}

func (v *View) hideUnlessPlain(name string) {
	if !plain(name) {
		v.hide(name)
	}
}

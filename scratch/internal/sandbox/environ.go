package sandbox

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// passed are the variables that choose a toolchain or change how it builds.
	// Nothing that names a server is among them.
	passed = strings.Fields(`PATH LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC
		LC_TIME TZ TERM NO_COLOR CI USER LOGNAME LD_LIBRARY_PATH GOMAXPROCS GOGC GOMEMLIMIT GORACE GOTRACEBACK
		VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONHOME PYTHONPATH PYTHONUSERBASE PYTHONNOUSERSITE
		PYTHONHASHSEED PYTHONUTF8 PYTHONWARNINGS PYTHONOPTIMIZE PYTEST_ADDOPTS PYTEST_PLUGINS
		PYTEST_DISABLE_PLUGIN_AUTOLOAD ASDF_DIR ASDF_DATA_DIR NODE_ENV NODE_OPTIONS NODE_PATH CARGO_HOME RUSTUP_HOME
		RUSTUP_TOOLCHAIN RUSTFLAGS JAVA_HOME MAVEN_HOME M2_HOME`)

	// passedGo may also come from the file that `go env -w` writes.
	passedGo = strings.Fields(`GOROOT GOPATH GOMODCACHE GOFLAGS GOTOOLCHAIN GOWORK GO111MODULE GOEXPERIMENT GODEBUG
		GOFIPS140 GOOS GOARCH GOAMD64 GOARM GOARM64 GO386 CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS
		CC CXX PKG_CONFIG_PATH`)

	// offline makes tools use what was downloaded, and say so if it is not enough.
	offline = []string{
		"GOPROXY=off", "CARGO_NET_OFFLINE=true", "MAVEN_ARGS=--offline", "npm_config_offline=true",
		"npm_config_update_notifier=false", "UV_OFFLINE=1",
	}

	login = regexp.MustCompile(`://[^/\s]*@`)
)

// Home returns the path of the home folder. Inside the sandbox it is empty but for toolchains.
func Home() string {
	home := filepath.Clean(os.Getenv("HOME"))
	if filepath.IsAbs(home) && exists(home, ".") && filepath.Dir(home) != home {
		return home
	}
	return "/home/sandbox"
}

// Environ returns what a sandboxed process keeps of our environment. Its build caches are in builds.
func Environ(builds string) []string {
	values := goSettings(Home())
	for _, name := range passed {
		values[name] = os.Getenv(name)
	}
	env := append([]string{"HOME=" + Home(), "GOCACHE=" + filepath.Join(builds, "go")}, offline...)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if value := values[name]; value != "" && !login.MatchString(value) {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// goSettings returns the values of passedGo as the go command would find them.
func goSettings(home string) map[string]string {
	config, _ := os.UserConfigDir()
	saved := map[string]string{}
	if file := cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go/env")); filepath.IsAbs(file) {
		for _, line := range lines(file) {
			name, value, _ := strings.Cut(line, "=")
			saved[name] = value
		}
	}
	settings := map[string]string{}
	for _, name := range passedGo {
		settings[name] = cmp.Or(os.Getenv(name), saved[name])
	}
	settings["GOPATH"] = cmp.Or(settings["GOPATH"], filepath.Join(home, "go"))
	settings["GOMODCACHE"] = cmp.Or(
		settings["GOMODCACHE"],
		filepath.Join(filepath.SplitList(settings["GOPATH"])[0], "pkg/mod"),
	)
	return settings
}

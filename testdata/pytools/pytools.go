// Package pytools gives tests a Python environment with pinned packages.
package pytools

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Pytest is the pin of the runner.
const Pytest = "pytest==9.1.1"

// SitePackages returns the folder of an environment's packages.
func SitePackages(environment string) string {
	found, _ := filepath.Glob(filepath.Join(environment, "lib", "python*", "site-packages"))
	return strings.Join(found, "")
}

// With returns an environment with these packages, which is made once in the user's cache.
func With(t testing.TB, pins ...string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	dir, err := install(pins)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("python3 or its packages can't be had: %v", err)
	}
	return dir
}

func install(pins []string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "guardprobe-test", cmp.Or(strings.ReplaceAll(strings.Join(pins, "-"), "==", "-"), "pip"))
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(dir + ".lock").Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	done := filepath.Join(dir, "installed")
	if _, err := os.Stat(done); err == nil {
		return dir, nil
	}
	commands, err := commandsFor(dir, pins)
	if err != nil {
		return "", err
	}
	for _, args := range commands {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, out)
		}
	}
	return dir, os.WriteFile(done, nil, 0o644)
}

// commandsFor returns what makes an environment. Only the one without pins has pip, which takes seconds to install.
func commandsFor(dir string, pins []string) ([][]string, error) {
	if len(pins) == 0 {
		return [][]string{{"python3", "-m", "venv", "--clear", dir}}, nil
	}
	pip, err := install(nil)
	return [][]string{
		{"python3", "-m", "venv", "--clear", "--without-pip", dir},
		append([]string{filepath.Join(pip, "bin", "pip"), "--python", dir, "install", "--quiet"}, pins...),
	}, err
}

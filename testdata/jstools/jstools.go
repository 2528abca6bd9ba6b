// Package jstools gives guardprobe's own tests the real JavaScript tools, at pinned versions. It installs them once
// under the user's cache folder. Where they can't be had a test skips, or fails if CI is true.
package jstools

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/guardprobe/guardprobe/inject/js"
)

const babel = "@babel/parser@7.28.5"

// online is the environment in which npm installs the tools.
var online = os.Environ()

// Offline spares the node processes of tests that use no network the reading of more certificates, which would double
// the time that each takes to start.
func Offline() { _ = os.Unsetenv("NODE_EXTRA_CA_CERTS") }

// Runners returns a node_modules folder with bun, vitest, jest, pnpm and the parser.
// $GUARDPROBE_TEST_JS may name other versions of the three runners.
func Runners(t testing.TB) string {
	t.Helper()
	runners := cmp.Or(os.Getenv("GUARDPROBE_TEST_JS"), "bun@1.5.0 vitest@4.1.12 jest@30.5.2")
	return need(t, strings.Fields(babel+" "+runners+" pnpm@10.33.0")...)
}

// With returns a node_modules folder with the parser and some pinned packages.
func With(t testing.TB, pins ...string) string {
	t.Helper()
	return need(t, append([]string{babel}, pins...)...)
}

// Parser returns a parser that starts node directly.
func Parser(t testing.TB) js.Parser {
	t.Helper()
	return js.Parser{Babel: filepath.Join(need(t, babel), "@babel", "parser"), Exec: Node}
}

// Node runs node. Its error holds what node wrote to standard error.
func Node(ctx context.Context, args []string, stdin []byte) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "node", args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("%w: %s", err, &stderr)
	}
	return out, nil
}

// NpmEnv returns the variables with which npm can install the parser again, with no network.
func NpmEnv(t testing.TB) []string {
	t.Helper()
	home := filepath.Dir(need(t, babel))
	registry, err := exec.Command("npm", "config", "get", "registry").Output()
	if err != nil {
		t.Fatal(err)
	}
	return []string{
		"npm_config_offline=true", "npm_config_update_notifier=false",
		"npm_config_cache=" + filepath.Join(home, "npm-cache"), "npm_config_registry=" + strings.TrimSpace(string(registry)),
	}
}

func need(t testing.TB, packages ...string) string {
	t.Helper()
	modules, err := install(packages)
	switch {
	case err == nil:
	case os.Getenv("CI") == "true":
		t.Fatalf("cannot install %s: %v", packages, err)
	default:
		t.Skipf("this test needs node, npm and %s: %v", packages, err)
	}
	return modules
}

func install(packages []string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	if _, err := exec.LookPath("node"); err != nil {
		return "", err
	}
	home := filepath.Join(cache, "guardprobe-test", fmt.Sprintf("js-%.4x", sha256.Sum256(fmt.Append(nil, packages))))
	if err := os.MkdirAll(home, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(home, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	done, modules := filepath.Join(home, "done"), filepath.Join(home, "node_modules")
	if _, err := os.Stat(done); err == nil {
		return modules, nil
	}
	args := []string{"install", "--no-audit", "--no-fund", "--prefix", home, "--cache", filepath.Join(home, "npm-cache")}
	args = append(args, packages...)
	npm := exec.Command("npm", args...)
	npm.Env = online
	if out, err := npm.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return modules, os.WriteFile(done, nil, 0o600)
}

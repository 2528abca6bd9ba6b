package python

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

//go:embed shim/*.py shim/*/*.py
var embedded embed.FS

var shim, _ = fs.Sub(embedded, "shim")

// Prepare sweeps the copy's bytecode, and has every Python process load the module that turns imports to the copy.
func (l *language) Prepare(_ context.Context, c *lang.Copy) (lang.Adaptation, error) {
	facts, err := l.facts(c)
	described := c.Ensure(filepath.Join(shimHome(c), "copy.json"), facts) // Other trees take turns in the same copy.
	// Bytecode may be tracked, or written by a child. Python would trust it for a source of the same size and second.
	if err = errors.Join(err, described, c.Sweep(l.layout().folders, "__pycache__")); err != nil {
		return lang.Adaptation{}, fmt.Errorf("preparing the copy for Python: %w", err)
	}
	// Without bytecode nothing can be stale, and nothing is written to an environment in the checkout.
	env := []string{"PYTHONDONTWRITEBYTECODE=1", "PYTHONPYCACHEPREFIX=", "PYTEST_ADDOPTS="}
	env = append(env, c.Prepended("PYTHONPATH", shimHome(c)))
	if named := l.named(); filepath.IsAbs(named) {
		env = append(env, c.Prepended("PATH", filepath.Dir(named)))
	} else if own := l.environment("."); own != "" && named == "" {
		env = append(env, c.Prepended("PATH", filepath.Join(own, "bin")))
	}
	return lang.Adaptation{Env: env}, nil
}

func shimHome(c *lang.Copy) string { return filepath.Join(c.Store, "python") }

func (l *language) facts(c *lang.Copy) ([]byte, error) {
	return l.installed.Get(c.Store, func() ([]byte, error) { return l.install(c) })
}

// install writes the programs that run beside the tests, and returns what they need to know about the copy.
func (l *language) install(c *lang.Copy) ([]byte, error) {
	root, err := filepath.EvalSymlinks(c.Root)
	tests := lang.Where(l.Tree.Paths(), func(file string) bool { return l.SideOf(file) == model.TestSide })
	data, _ := json.Marshal(map[string]any{ // Strings always encode.
		"checkout": l.Checkout,
		"root":     root,
		"temp":     filepath.Join(c.Temp, "pytest"),
		"packages": l.layout().packages,
		"tests":    tests,
	})
	err = errors.Join(err, c.Install(shim, ".", shimHome(c)), c.Install(python.Programs, ".", shimHome(c)))
	return data, errors.Join(err, c.Ensure(filepath.Join(shimHome(c), "bytecode", "keep"), nil))
}

package python

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

//go:embed shim/*.py shim/*/*.py
var shim embed.FS

// Prepare sweeps the copy's bytecode, and has every Python process load the module that turns imports to the copy.
func (l *language) Prepare(_ context.Context, c *lang.Copy) (lang.Adaptation, error) {
	_, err := l.installed.Get(c.Store, func() (bool, error) { return true, install(c) })
	if err = errors.Join(err, l.describeCopy(c), l.sweep(c)); err != nil {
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

// install writes the programs that run beside the tests.
func install(c *lang.Copy) error {
	err := c.Ensure(filepath.Join(shimHome(c), "bytecode", "keep"), nil)
	return errors.Join(err, fs.WalkDir(shim, "shim", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := shim.ReadFile(name)
		return errors.Join(err, c.Ensure(filepath.Join(shimHome(c), strings.TrimPrefix(name, "shim")), data))
	}))
}

// describeCopy is repeated after each change, since other trees take turns in the same copy.
func (l *language) describeCopy(c *lang.Copy) error {
	root, err := filepath.EvalSymlinks(c.Root)
	if err != nil {
		return err
	}
	data, err := json.Marshal(map[string]any{"checkout": l.Checkout, "root": root, "packages": l.layout().packages})
	return errors.Join(err, c.Ensure(filepath.Join(shimHome(c), "copy.json"), data))
}

// sweep removes bytecode that is tracked, or that a child with its own environment wrote. Python would trust it
// for a source of the same size and second.
func (l *language) sweep(c *lang.Copy) error {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, dir := range l.layout().folders {
		cache := path.Join(dir, "__pycache__")
		if _, err := root.Lstat(cache); err == nil {
			if err := root.RemoveAll(cache); err != nil {
				return err
			}
		}
	}
	return nil
}

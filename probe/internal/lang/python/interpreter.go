package python

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

var errNoTools = errors.New("cannot run Python tests")

// identify runs on any version of Python. _pytest knows the version, and loads in a fraction of the time of pytest.
const identify = `
import json, os, platform, sys
if sys.version_info < (3, 9):
    sys.exit("it is Python " + platform.python_version())
try:
    import _pytest
    version = _pytest.__version__
except (ImportError, AttributeError):
    version = ""
try:
    import django
    site = django.__version__
except (ImportError, AttributeError):
    site = ""
found = {"Path": sys.executable, "Version": platform.python_version(), "Pytest": version, "Django": site}
standard = os.path.dirname(os.__file__)
found["Libraries"] = [p for p in sys.path if (p + "/").startswith(standard + "/") or p.endswith("-packages")]
print("\n" + json.dumps(found))
`

// An interpreter is the Python of one project folder.
type interpreter struct {
	Path, Version  string
	Pytest, Django string   // Their versions, or "" if they are not installed.
	Libraries      []string // The folders of the standard library and of installed packages.
}

// has reports whether it has the package of a runner. pytest runs unittest's classes too, and more besides.
func (i *interpreter) has(r runner) bool {
	return r == byDjango && i.Django != "" || r != byDjango && i.Pytest != ""
}

// Tools names the interpreters and their runners.
func (l *language) Tools(ctx context.Context, c *lang.Copy) ([]report.Tool, error) {
	return lang.Tools(l.layout().suites, func(dir string) ([]report.Tool, error) {
		found, r, err := l.runnerOf(ctx, c, dir)
		if err != nil {
			return nil, err
		}
		version := map[runner]string{byPytest: found.Pytest, byDjango: found.Django, byUnittest: found.Version}[r]
		return []report.Tool{{Name: "python", Version: found.Version}, {Name: string(r), Version: version}}, nil
	})
}

// runnerOf returns what runs a folder's tests.
func (l *language) runnerOf(ctx context.Context, c *lang.Copy, dir string) (*interpreter, runner, error) {
	found, err := l.interpreter(ctx, c, dir)
	switch r := l.layout().written(dir); {
	case err != nil:
		return nil, r, err
	case r == byUnittest && found.has(r) && !l.layout().needsDiscovery(dir):
		return found, byPytest, nil
	case r == byUnittest, found.has(r):
		return found, r, nil
	default:
		return nil, r, fmt.Errorf("%w: %s has no %s, which the tests are written for; install it with "+
			"`%[2]s -m pip install %[3]s` (or `uv sync`, `poetry install`), or name another interpreter as "+
			"python.interpreter in the guard file", errNoTools, found.Path, r)
	}
}

// interpreter returns the first candidate that has the folder's runner, or else the first that runs.
func (l *language) interpreter(ctx context.Context, c *lang.Copy, dir string) (*interpreter, error) {
	return l.interpreters.Get(dir, func() (*interpreter, error) {
		var fallback *interpreter
		problem := errors.New("there is no python3 on PATH")
		for _, candidate := range l.candidates(ctx, c, dir) {
			found, err := l.identify(ctx, c, dir, candidate)
			switch {
			case err != nil && (fallback == nil && !errors.Is(err, exec.ErrNotFound) || l.named() != ""):
				problem = err
			case err == nil && found.has(l.layout().written(dir)):
				return found, nil
			case err == nil && fallback == nil:
				fallback = found
			}
		}
		if fallback != nil || ctx.Err() != nil {
			return fallback, ctx.Err()
		}
		return nil, fmt.Errorf("%w: %w; install Python 3.9 or later, or name it as python.interpreter in the "+
			"guard file", errNoTools, problem)
	})
}

// An identityKey names a program as it is started in a copy.
type identityKey struct{ dir, program, env string }

// identify starts a program once for all the trees that take turns in a copy, unless it fails.
func (l *language) identify(ctx context.Context, c *lang.Copy, dir, program string) (*interpreter, error) {
	key := identityKey{dir, program, strings.Join(c.Env, "\x00")}
	found, err := c.Kept.Get(key, func() (any, error) { return askIdentity(ctx, c, dir, program) })
	if err != nil {
		c.Kept.Forget(key)
		return nil, err
	}
	return found.(*interpreter), nil
}

func askIdentity(ctx context.Context, c *lang.Copy, dir, program string) (*interpreter, error) {
	out, err := c.Output(ctx, scratch.Command{Args: []string{program, "-B", "-c", identify}, Dir: dir, Env: c.Env})
	if err != nil {
		return nil, err
	}
	if found := lang.JSONLines[interpreter](out); found != nil {
		return &found[len(found)-1], nil
	}
	return nil, fmt.Errorf("%s is no Python interpreter", program)
}

// candidates lists the interpreters to try. A project that has an environment of its own gets no other.
func (l *language) candidates(ctx context.Context, c *lang.Copy, dir string) []string {
	if named := l.named(); named != "" {
		return []string{named}
	}
	var found []string
	for _, home := range []string{l.environment(dir), os.Getenv("VIRTUAL_ENV")} {
		if home != "" {
			found = append(found, filepath.Join(home, "bin", "python"))
		}
	}
	if home, ok := lang.Nearest(l.Tree, dir, "poetry.lock"); ok && found == nil {
		// Poetry names its environments after the project's path, so it has to be asked about the checkout.
		args := []string{"poetry", "--directory", filepath.Join(l.Checkout, home), "env", "info", "--executable"}
		if out, err := c.Output(ctx, scratch.Command{Args: args, Dir: home, Env: c.Env}); err == nil {
			found = strings.Split(strings.TrimSpace(string(out)), "\n") // Notices may come first, and are no programs.
		}
	}
	if found != nil {
		return found
	}
	if conda := os.Getenv("CONDA_PREFIX"); conda != "" {
		found = append(found, filepath.Join(conda, "bin", "python"))
	}
	return append(found, "python3", "python")
}

// named returns the guard file's interpreter, if it has one.
func (l *language) named() string {
	named := l.Settings.Python.Interpreter
	if strings.Contains(named, "/") && !filepath.IsAbs(named) {
		return filepath.Join(l.Checkout, named)
	}
	return named
}

// environment returns the checkout's virtual environment that is nearest above a folder, or "".
func (l *language) environment(dir string) string {
	for _, dir := range lang.Upward(dir) {
		for _, name := range []string{os.Getenv("UV_PROJECT_ENVIRONMENT"), ".venv", "venv", "env", ".env"} {
			if !filepath.IsAbs(name) {
				name = filepath.Join(l.Checkout, dir, name)
			}
			if _, err := os.Stat(filepath.Join(name, "pyvenv.cfg")); err == nil {
				return name
			}
		}
	}
	return ""
}

// parser returns the interpreter of a file's project, for work that needs no pytest.
func (l *language) parser(c *lang.Copy, file string) python.Interpreter {
	return func(ctx context.Context, args []string, stdin []byte) ([]byte, error) {
		found, err := l.interpreter(ctx, c, l.layout().home(file))
		if err != nil {
			return nil, err
		}
		args = append([]string{found.Path}, args...)
		return warm.Parse(ctx, c, "python", scratch.Command{Args: args, Env: c.Env}, stdin)
	}
}

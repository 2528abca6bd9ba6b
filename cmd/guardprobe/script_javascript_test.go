package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/guardprobe/guardprobe/testdata/jstools"
)

// TestScriptsJS runs the scripts that drive the JavaScript runners. They have bun and pnpm on the PATH, the pinned
// packages in $JS_MODULES, and the command node-modules, which installs those, or the pins that it is given, in the
// current folder.
func TestScriptsJS(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	modules, npmEnv := jstools.Runners(t), jstools.NpmEnv(t)
	params := scriptParams()
	params.Dir = "../../testdata/scripts/js"
	params.Cmds["node-modules"] = positive(func(ts *testscript.TestScript, pins []string) {
		if len(pins) == 0 {
			linkModules(ts, modules)
		} else {
			linkModules(ts, jstools.With(t, pins...))
		}
	})
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("JS_MODULES", modules)
		env.Setenv("REPEAT", "2")
		env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+filepath.Join(modules, ".bin"))
		env.Vars = append(env.Vars, npmEnv...)
		if err := setUpScript(env); err != nil {
			return err
		}
		return writeWithFolders(filepath.Join(env.Getenv("XDG_CONFIG_HOME"), "git", "ignore"), []byte("node_modules\n"))
	}
	testscript.Run(t, params)
}

// linkModules makes a node_modules of links to the packages in another.
func linkModules(ts *testscript.TestScript, modules string) {
	entries, err := os.ReadDir(modules)
	ts.Check(err)
	ts.Check(os.MkdirAll(ts.MkAbs("node_modules"), 0o755))
	for _, entry := range entries {
		ts.Check(os.Symlink(filepath.Join(modules, entry.Name()), ts.MkAbs(filepath.Join("node_modules", entry.Name()))))
	}
}

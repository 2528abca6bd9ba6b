package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/testdata/pytools"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestPythonScripts adds two commands. `venv FOLDER...` makes .venv with pytest, and an editable install of each folder.
// $SITE is then its site-packages. `pip PIN...` puts these packages in place of pytest.
func TestPythonScripts(t *testing.T) {
	t.Parallel()
	tools := pytools.With(t, cmp.Or(os.Getenv("GUARDPROBE_TEST_PYTEST"), pytools.Pytest))
	params := scriptParams()
	params.Dir = "../../testdata/scripts/python"
	params.Cmds["venv"] = positive(func(ts *testscript.TestScript, folders []string) {
		ts.Check(ts.Exec(filepath.Join(tools, "bin", "python"), "-m", "venv", "--without-pip", ".venv"))
		ts.Check(os.WriteFile(ts.MkAbs(".venv/.gitignore"), []byte("*\n"), 0o644))
		paths := []string{pytools.SitePackages(tools)}
		for _, folder := range folders {
			paths = append(paths, ts.MkAbs(folder))
		}
		ts.Setenv("SITE", pytools.SitePackages(ts.MkAbs(".venv")))
		ts.Check(os.WriteFile(filepath.Join(ts.Getenv("SITE"), "project.pth"), []byte(strings.Join(paths, "\n")+"\n"), 0o644))
	})
	params.Cmds["pip"] = positive(func(ts *testscript.TestScript, pins []string) {
		packages := pytools.SitePackages(pytools.With(t, pins...)) + "\n"
		ts.Check(os.WriteFile(filepath.Join(ts.Getenv("SITE"), "project.pth"), []byte(packages), 0o644))
	})
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("REPEAT", "2")
		return setUpScript(env)
	}
	testscript.Run(t, params)
}

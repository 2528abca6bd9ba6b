package golang_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/guardprobe/guardprobe/inject/golang"
)

var layered = module(files{
	"shop.go":         shop(`import "shop/tax"`, "func Total() int { return tax.Rate() }"),
	"windows.go":      "//go:build never\n\npackage shop\n",
	"tax/tax.go":      "package tax\n\nimport \"net/http\"\n\nfunc Rate() int { return http.StatusOK }\n",
	"help/help.go":    "package help\n\nimport \"shop\"\n\nfunc Total() int { return shop.Total() }\n",
	"shop_test.go":    "package shop\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { t.Log(t.Context().Err()) }\n",
	"outside_test.go": "package shop_test\n\nimport \"shop/help\"\n\nvar _ = help.Total()\n",
})

// homes returns the package that declares each name that some packages use.
func homes(t *testing.T, loaded []*packages.Package) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, p := range loaded {
		require.Empty(t, p.Errors)
		require.Empty(t, p.TypeErrors)
		for name, object := range p.TypesInfo.Uses {
			if object.Pkg() != nil {
				found[name.Name] = object.Pkg().Path()
			}
		}
	}
	return found
}

func TestLoadChecksTheRepositorysOwnPackagesAndTheirTests(t *testing.T) {
	loaded, err := golang.Load(t.Context(), workspace(t, layered), ".", ".")
	must(t, err)
	var got []string
	for _, p := range loaded {
		got = append(got, p.ID+" "+p.Fset.File(p.Syntax[len(p.Syntax)-1].Pos()).Name())
	}
	require.Equal(t, []string{
		"shop/tax tax/tax.go", "shop shop.go", "shop [shop.test] shop_test.go",
		"shop/help [shop.test] help/help.go", "shop_test [shop.test] outside_test.go",
	}, got)
	require.Same(t, loaded[1].Syntax[0], loaded[2].Syntax[0])
	require.Subset(t, homes(t, loaded), map[string]string{"StatusOK": "net/http", "Err": "context"})
}

func TestTypesComeFromSourceWhereExportDataCannotBeRead(t *testing.T) {
	w := workspace(t, layered)
	w.ReadFile = func(name string) ([]byte, error) {
		if filepath.Ext(name) != ".go" {
			return []byte("a format of the future"), nil
		}
		return os.ReadFile(name)
	}
	loaded, err := golang.Load(t.Context(), w, ".", ".")
	must(t, err)
	require.Subset(t, homes(t, loaded), map[string]string{"Log": "testing", "Err": "context"})
}

func TestLoadReadsSourceOnlyThroughTheWorkspace(t *testing.T) {
	w := workspace(t, layered)
	w.ReadFile = func(name string) ([]byte, error) {
		if filepath.Base(name) == "tax.go" {
			return nil, os.ErrPermission
		}
		return os.ReadFile(name)
	}
	loaded, err := golang.Load(t.Context(), w, "tax", ".")
	must(t, err)
	require.Empty(t, loaded[0].Syntax)
	require.ErrorContains(t, loaded[0].Errors[0], "permission denied")
}

func TestListNamesIgnoredFilesAndCompilesOnRequest(t *testing.T) {
	broken := module(layered)
	broken["tax/tax.go"] = "package tax\n\nfunc Rate() int { return missing }\n"
	w := workspace(t, broken)
	report := func() string {
		listed, err := golang.List(t.Context(), w, ".", "./...")
		must(t, err)
		var text strings.Builder
		for _, p := range listed {
			if p.ID == "shop" {
				text.WriteString(filepath.Base(p.IgnoredFiles[0]))
			}
			for _, e := range p.Errors {
				text.WriteString(e.Msg)
			}
		}
		return text.String()
	}
	require.Equal(t, "windows.go", report())
	w.Flags = []string{"-export"}
	require.Contains(t, report(), "undefined: missing")
}

func TestLoadChecksACgoFileAsItIsWritten(t *testing.T) {
	w := workspace(t, module(files{"a.go": shop(`import "C"`, `import "io"`, "var N, E = int(C.one()), io.EOF")}))
	w.Env = append(w.Env, "CGO_ENABLED=1")
	loaded, err := golang.Load(t.Context(), w, ".", ".")
	must(t, err)
	require.Equal(t, "io", homes(t, loaded)["EOF"])
}

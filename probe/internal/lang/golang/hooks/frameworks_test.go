package hooks

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// The table of hazards runs one version of Ginkgo. Later ones have moved the places that get calls.
func TestALateGinkgoTakesTheCalls(t *testing.T) {
	const name = "github.com/onsi/ginkgo/v2"
	download := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", name+"@v2.37.0")
	download.Dir = t.TempDir()
	out, err := download.Output()
	if err != nil && os.Getenv("CI") != "true" {
		t.Skipf("the framework can't be had: %v\n%s", err, out)
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(out, &module); err != nil {
		t.Fatal(err)
	}
	ginkgo := Frameworks[slices.IndexFunc(Frameworks, func(f Framework) bool { return f.Package == name })]
	read := func(file string) ([]byte, error) { return os.ReadFile(filepath.Join(module.Dir, file)) }
	if _, err := ginkgo.Patched(read); err != nil {
		t.Error(err)
	}
}

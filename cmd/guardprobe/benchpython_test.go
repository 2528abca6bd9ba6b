package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/testdata/pytools"
)

// BenchmarkPythonAuditAgainstMutmut runs both tools once, with nothing remembered and the same workers, on the
// modules of humanize that need neither a frozen clock nor compiled translations. test_filesize changes its own
// table, so mutmut can't run it twice.
func BenchmarkPythonAuditAgainstMutmut(b *testing.B) {
	tools := filepath.Join(pytools.With(b, pytools.Pytest, "mutmut==3.10.0"), "bin")
	binary, workers := benchBinary(b), strconv.Itoa(runtime.NumCPU())
	b.Setenv("VIRTUAL_ENV", filepath.Dir(tools))
	b.Setenv("PYTHONDONTWRITEBYTECODE", "")
	for b.Loop() {
		dir := benchHumanize(b)
		start := time.Now()
		b.Log(benchRun(b, dir, 0, binary, "audit", "--jobs", workers))
		audit := time.Since(start)
		start = time.Now()
		benchRun(b, dir, 0, filepath.Join(tools, "mutmut"), "run", "--max-children", workers)
		mutmut := time.Since(start)
		benchRun(b, dir, 0, filepath.Join(tools, "mutmut"), "export-cicd-stats")
		stats, err := os.ReadFile(filepath.Join(dir, "mutants", "mutmut-cicd-stats.json"))
		benchMust(b, err)
		b.Logf("mutmut: %s", strings.Join(strings.Fields(string(stats)), " "))
		b.ReportMetric(audit.Seconds(), "audit-s")
		b.ReportMetric(mutmut.Seconds(), "mutmut-s")
		b.ReportMetric(mutmut.Seconds()/audit.Seconds(), "times-faster")
	}
}

// benchHumanize unpacks humanize's source distribution, and gives it settings that suit both tools.
func benchHumanize(b *testing.B) string {
	b.Helper()
	const version = "4.12.3"
	parent := b.TempDir()
	pip := filepath.Join(pytools.With(b), "bin", "pip")
	benchRun(b, parent, 0, pip, "download", "--quiet", "--no-deps", "--no-binary", "humanize", "humanize=="+version)
	benchRun(b, parent, 0, "tar", "-xzf", "humanize-"+version+".tar.gz")
	dir := filepath.Join(parent, "humanize-"+version)
	for _, unused := range []string{"tests/test_time.py", "tests/test_i18n.py", "tests/test_filesize.py", "tox.ini"} {
		benchMust(b, os.Remove(filepath.Join(dir, unused)))
	}
	benchMust(b, os.WriteFile(filepath.Join(dir, "pyproject.toml"), []byte(`
[tool.pytest.ini_options]
pythonpath = ["src"]

[tool.mutmut]
source_paths = ["src"]
do_not_mutate = ["*/time.py", "*/i18n.py", "*/filesize.py"]
`), 0o600))
	return dir
}

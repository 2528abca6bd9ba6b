package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkReuse audits a module of 50 packages, each a copy of container/ring, three times with --reuse: at first,
// with nothing changed, and with one line of one package changed.
func BenchmarkReuse(b *testing.B) {
	const packages, mostUnchanged, mostChanged, mostMB = 50, 0.1, 0.2, 1000
	binary, repo := benchBinary(b), benchPackage(b, "container/ring")
	files, err := filepath.Glob(filepath.Join(repo, "*.go"))
	benchMust(b, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		benchMust(b, err)
		benchMust(b, os.Remove(file))
		for i := range packages {
			folder := fmt.Sprint("ring", i)
			text := strings.ReplaceAll(string(data), `container/ring"`, `container/ring/`+folder+`"`)
			benchMust(b, os.MkdirAll(filepath.Join(repo, folder), 0o700))
			benchMust(b, os.WriteFile(filepath.Join(repo, folder, filepath.Base(file)), []byte(text), 0o600))
		}
	}
	benchCommit(b, repo, "Add the packages")
	peak := 0.0
	audit := func() float64 {
		start := time.Now()
		peak = max(peak, benchPeakMB(b, repo, 0, binary, "audit", "--reuse"))
		return time.Since(start).Seconds()
	}
	first, unchanged := audit(), audit()
	file := filepath.Join(repo, "ring0", "ring.go")
	data, err := os.ReadFile(file)
	benchMust(b, err)
	edited := strings.Replace(string(data), "n++", "n += 1", 1)
	if edited == string(data) {
		b.Fatal("this Go version's container/ring has no n++; change another line")
	}
	benchMust(b, os.WriteFile(file, []byte(edited), 0o600))
	changed := audit()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(first, "first-s")
	b.ReportMetric(unchanged, "unchanged-s")
	b.ReportMetric(changed, "changed-s")
	b.ReportMetric(peak, "peak-MB")
	if unchanged/first > mostUnchanged || changed/first > mostChanged || peak >= mostMB {
		b.Errorf("it took %.2f and %.2f of the first audit's time and %.0f MB, want at most %v, %v and %d MB",
			unchanged/first, changed/first, peak, mostUnchanged, mostChanged, mostMB)
	}
}

package session_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
)

func TestVersionOneGuardFileKeepsItsMeaning(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.FromSlash("../../../../testdata/v1"))); err != nil {
		t.Fatal(err)
	}
	s, err := session.Open(t.Context(), "run", session.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	f := s.Settings
	got := []string{f.Build, f.Tests[0], f.Copy[0], f.Go.Tags[0], f.Go.Flags[0], f.Waive[0].Test, f.Guards[0].Expect.String(), f.Guards[0].Env[0]}
	for _, guard := range f.Guards {
		got = append(got, guard.Name+": "+guard.Test+guard.Run)
		for _, d := range guard.Defects {
			got = append(got, d.Kind+" "+d.File)
		}
	}
	want := []string{
		"go generate ./...", "fixtures/**", "assets/**", "express", "-short", "TestSmoke", `got \d+`, "TZ=UTC",
		"heavy: fee_test.go::TestHeavy",
		"edit fee.go", "patch guards/cheap.patch", "reverse guards/dear.patch", "revert ", "gut fee.go",
		"no-debug: ! grep -r debug conf",
		"append conf/main.conf", "create conf/local.conf", "delete conf/main.conf",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

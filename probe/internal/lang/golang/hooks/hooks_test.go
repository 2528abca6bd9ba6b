package hooks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnUnknownTestingPackageIsRefusedWithTheCure(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "src", "testing")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "testing.go"), []byte("package testing\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Overlay(root); err == nil || !strings.Contains(err.Error(), "upgrade guardprobe") {
		t.Errorf("got %v", err)
	}
}

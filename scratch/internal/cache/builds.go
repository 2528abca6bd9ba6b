package cache

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
)

// ToolsFolder is the folder of the cache for tools that guardprobe installs. A sandbox may read it.
const ToolsFolder = "tools"

// SandboxBuilds returns the folder for the build caches of a checkout's sandboxed runs, and creates it.
// Those of other checkouts go once they are as old as a slot may get.
func SandboxBuilds(chosen, checkout string) (string, error) {
	dir, err := Dir(chosen)
	if err != nil {
		return "", err
	}
	all, now := filepath.Join(dir, "sandbox"), time.Now()
	builds := filepath.Join(all, fmt.Sprintf("%.6x", sha256.Sum256([]byte(checkout))))
	if err := disk.EnsureFolder(builds, 0o700); err != nil {
		return "", unusable(err)
	}
	_ = os.Chtimes(builds, now, now) // At worst the caches are filled again.
	entries, _ := os.ReadDir(all)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > bounds.age {
			_ = disk.Remove(filepath.Join(all, entry.Name()))
		}
	}
	return builds, nil
}

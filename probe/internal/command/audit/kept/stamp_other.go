//go:build !linux

package kept

import (
	"crypto/rand"
	"io/fs"
)

// stamp is new each time on this system, so every file is read.
func stamp(fs.FileInfo) string { return rand.Text() }

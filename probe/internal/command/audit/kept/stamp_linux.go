package kept

import (
	"fmt"
	"io/fs"
	"syscall"
)

// stamp changes whenever a file does. No program can set the time of a file's last change.
func stamp(info fs.FileInfo) string {
	status := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(status.Ino, status.Size, status.Ctim)
}

package eventlog

import (
	"errors"
	"io/fs"
	"os"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// During returns what is logged to a file of a copy's store during one run.
func During(c *lang.Copy, file string, run func() error) (*Log, error) {
	// What an earlier run left running cannot add to a new file.
	if err := os.RemoveAll(file); err != nil {
		return nil, err
	}
	if err := run(); err != nil {
		return nil, err
	}
	data, err := c.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) { // The run saw nothing.
		err = nil
	}
	return Read(data), err
}

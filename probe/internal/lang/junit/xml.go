package junit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// reportLimit bounds the bytes of one run's reports together.
const reportLimit = 64 << 20

var (
	errNoReport = errors.New("the command wrote no new JUnit XML to {junit}")
	errTooLarge = fmt.Errorf("the reports exceed %d MiB; make the command run only {test}, or print less", reportLimit>>20)
)

// readReports returns the records in a file, or in the XML files under a folder. Files older than since are ignored.
func readReports(place string, since time.Time) ([]record, error) {
	place, err := filepath.EvalSymlinks(place)
	if err != nil {
		return nil, errNoReport
	}
	var records []record
	var found bool
	var size int64
	err = filepath.WalkDir(place, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || file != place && filepath.Ext(file) != ".xml" {
			return err
		}
		info, err := entry.Info()
		if err != nil || info.Size() == 0 || info.ModTime().Before(since) {
			return err
		}
		size += info.Size()
		if size > reportLimit {
			return errTooLarge
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		more, err := parse(data)
		if err != nil {
			return fmt.Errorf("%s is not JUnit XML: %w", entry.Name(), err)
		}
		records, found = append(records, more...), true
		return nil
	})
	if err == nil && !found {
		err = errNoReport
	}
	return records, err
}

// parse returns a report's test cases, however deep its suites nest. A report that is cut short is an error.
func parse(data []byte) (records []record, err error) {
	cases, err := lang.ReadJUnit(data)
	if err != nil {
		return nil, err
	}
	for _, c := range cases {
		records = append(records, record(c))
	}
	return records, nil
}

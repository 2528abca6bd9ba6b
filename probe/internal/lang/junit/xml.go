package junit

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// reportLimit bounds the bytes of one run's reports together.
const reportLimit = 64 << 20

var (
	errNoReport = errors.New("the command wrote no new JUnit XML to {junit}")
	errTooLarge = fmt.Errorf("the reports exceed %d MiB; make the command run only {test}, or print less", reportLimit>>20)

	// Runners copy a test's output into the report, control characters included, though XML forbids them.
	forbidden = regexp.MustCompile(
		`[\x00-\x08\x0b\x0c\x0e-\x1f]|&#0*([0-8]|1[124-9]|2\d|3[01]);|&#x0*(?i:[0-8bcef]|1[\da-f]);`,
	)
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
func parse(data []byte) ([]record, error) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(forbidden.ReplaceAll(data, nil), []byte("?"))))
	// Whatever encoding a report declares, its ASCII is enough to read a result.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var records []record
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			var r record
			if err := decoder.DecodeElement(&r, &start); err != nil {
				return nil, err
			}
			records = append(records, r)
		}
	}
}

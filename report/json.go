package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSize bounds what Read accepts. A report on 10,000 tests is about a tenth of it.
const maxSize = 512 << 20

// Write writes the report as indented JSON.
func (r *Report) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// Read reads a JSON report of this or any earlier version.
func Read(r io.Reader) (*Report, error) {
	limited := &io.LimitedReader{R: r, N: maxSize + 1}
	text := transform.NewReader(limited, unicode.BOMOverride(transform.Nop))
	var report Report
	err := json.NewDecoder(text).Decode(&report)
	switch {
	case limited.N == 0:
		return nil, fmt.Errorf("the report is larger than %d MB; split the run with paths", maxSize>>20)
	case err != nil:
		return nil, fmt.Errorf("this is not a guardprobe report (%w); write one with --json", err)
	case report.Version == 0 || report.Command == "":
		return nil, errors.New("this is not a guardprobe report: it names no version and command; write one with --json")
	case report.Version > Version:
		return nil, fmt.Errorf(
			"the report has version %d and this guardprobe reads up to %d; upgrade guardprobe",
			report.Version,
			Version,
		)
	}
	return &report, nil
}

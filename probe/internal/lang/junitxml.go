package lang

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
)

// A JUnitCase is one testcase element of a report in JUnit XML.
type JUnitCase struct {
	Suites   []string       `xml:"-"` // The names of the suites around it, outermost first.
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	File     string         `xml:"file,attr"`
	Line     string         `xml:"line,attr"`
	Status   string         `xml:"status,attr"`
	Failures []JUnitProblem `xml:"failure"`
	Errors   []JUnitProblem `xml:"error"`
	Skips    []JUnitProblem `xml:"skipped"`
	Stdout   string         `xml:"system-out"`
	Stderr   string         `xml:"system-err"`
}

// A JUnitProblem says why a case did not pass.
type JUnitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Runners copy a test's output into the report, control characters included, though XML forbids them.
var forbiddenInXML = regexp.MustCompile(
	`[\x00-\x08\x0b\x0c\x0e-\x1f]|&#0*([0-8]|1[124-9]|2\d|3[01]);|&#x0*(?i:[0-8bcef]|1[\da-f]);`,
)

// ReadJUnit returns a report's test cases, however deep its suites nest. A report that is cut short is an error, which
// comes with the cases before the cut.
func ReadJUnit(data []byte) (cases []JUnitCase, err error) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(forbiddenInXML.ReplaceAll(data, nil), []byte("?"))))
	// Whatever encoding a report declares, its ASCII is enough to read a result.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var suites []string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return cases, nil
		} else if err != nil {
			return cases, err
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "testsuite" {
			suites = suites[:len(suites)-1]
		}
		switch start, _ := token.(xml.StartElement); start.Name.Local {
		case "testsuite":
			suites = append(suites, nameOf(start))
		case "testcase":
			c := JUnitCase{Suites: slices.Clone(suites)}
			if err := decoder.DecodeElement(&c, &start); err != nil {
				return cases, err
			}
			cases = append(cases, c)
		}
	}
}

func nameOf(element xml.StartElement) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == "name" {
			return attribute.Value
		}
	}
	return ""
}

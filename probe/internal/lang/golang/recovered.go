package golang

import (
	"bytes"
	"regexp"
)

var (
	// propertyPanic matches how rapid fails a test whose property has panicked.
	propertyPanic = regexp.MustCompile(`\.go:\d+: \[rapid\] panic( after \d+ tests)?: `)
	// handlerPanic matches how net/http starts to tell of a handler that has. Its stack follows.
	handlerPanic = regexp.MustCompile(`^[\d/ :.]*http2?: panic serving `)
)

// recoveries finds, in a test's output, the panics that a library has recovered from.
type recoveries struct {
	inStack   bool // A handler's stack is being printed.
	pastPanic bool // It has come to the frames that led to the panic.
}

// tellsOfCrash takes the next line, and reports whether it shows such a panic. A handler that the test itself makes
// panic is part of its story.
func (r *recoveries) tellsOfCrash(line []byte) bool {
	switch {
	case handlerPanic.Match(line):
		*r = recoveries{inStack: true}
	case r.inStack && bytes.HasPrefix(line, []byte("panic(")):
		r.pastPanic = true
	case r.pastPanic && line[0] == '\t' && !bytes.Contains(line, []byte("runtime/")):
		*r = recoveries{}
		return !bytes.Contains(line, []byte("_test.go:"))
	}
	return propertyPanic.Match(line)
}

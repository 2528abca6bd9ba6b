package lang

import (
	"bytes"
	"encoding/json"
)

// Patch reads a log in which each line is a JSON object that sets some fields of one record. A process that was killed
// may leave half a line, which sets nothing.
func Patch[T any](record *T, log []byte) {
	for line := range bytes.Lines(log) {
		_ = json.Unmarshal(line, record)
	}
}

// A Growing list is added to by each line of a log, where [Patch] replaces any other.
type Growing[T any] []T

// UnmarshalJSON appends to the list.
func (g *Growing[T]) UnmarshalJSON(data []byte) error {
	var more []T
	err := json.Unmarshal(data, &more)
	*g = append(*g, more...)
	return err
}

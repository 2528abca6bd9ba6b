package lang

import (
	"bytes"
	"encoding/json"
)

// JSONLines decodes each line of a log. It leaves out one that is no JSON, as a process that was killed may write.
func JSONLines[T any](log []byte) (values []T) {
	for line := range bytes.Lines(log) {
		var value T
		if json.Unmarshal(line, &value) == nil {
			values = append(values, value)
		}
	}
	return values
}

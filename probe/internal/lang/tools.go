package lang

import (
	"errors"
	"slices"

	"github.com/guardprobe/guardprobe/report"
)

// Tools names the programs that run the tests in some places, each once. That a place lacks its own is an error only if
// all do, and otherwise shows when its tests are needed.
func Tools(places []string, find func(place string) ([]report.Tool, error)) (tools []report.Tool, err error) {
	var troubles []error
	for _, place := range places {
		found, err := find(place)
		if err == nil {
			tools = append(tools, Where(found, func(tool report.Tool) bool { return !slices.Contains(tools, tool) })...)
		} else if !slices.ContainsFunc(troubles, func(known error) bool { return known.Error() == err.Error() }) {
			troubles = append(troubles, err)
		}
	}
	if tools == nil {
		return nil, errors.Join(troubles...)
	}
	return tools, nil
}

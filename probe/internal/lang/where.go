package lang

import "slices"

// Where returns those of some values that pass a test, in a new slice.
func Where[T any](values []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool { return !keep(value) })
}

package model

// An Input is something that a test process asked the system for.
type Input struct {
	Kind InputKind
	Name string // A variable's name, or a path: from the repository's root if it lies in the copy, else absolute.
}

// An InputKind says what was asked for.
type InputKind string

// The kinds of input.
const (
	Variable InputKind = "variable"
	Content  InputKind = "content"  // Of a file or a folder.
	Metadata InputKind = "metadata" // Whether there is such a file, and its mode and size.
)

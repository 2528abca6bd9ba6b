package model

import "regexp"

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Uncoloured returns a program's output without the codes that colour it in a terminal.
func Uncoloured(output string) string { return colourCode.ReplaceAllString(output, "") }

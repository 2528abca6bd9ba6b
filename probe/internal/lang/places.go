package lang

import (
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Inside returns the slash-separated path of a file from a folder, and whether the file lies in that folder.
func Inside(dir, file string) (string, bool) {
	rel, err := filepath.Rel(dir, file)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Places returns the places that a stack trace or a compiler's complaint names, in order. The first two groups of the
// pattern are a file and a line. own gives that file's path in the repository, or false to leave the place out.
func Places(pattern *regexp.Regexp, text string, own func(file string) (string, bool)) (places []model.Place) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		line, _ := strconv.Atoi(match[2])
		if file, ok := own(match[1]); ok {
			places = append(places, model.Place{File: file, Line: line})
		}
	}
	return places
}

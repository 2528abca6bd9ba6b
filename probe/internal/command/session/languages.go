package session

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang/junit"
	"github.com/guardprobe/guardprobe/probe/internal/lang/python"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// languages lists the ecosystems. Each returns nil for a project that does not use it.
var languages = []func(lang.Project) lang.Language{
	junit.New, // First, since the guard file names its files outright.
	golang.New,
	python.New,
	js.New,
}

// Unread returns those files that pass a filter, look like tests, and are in none of a project's languages.
func Unread(project *trial.Project, among func(file string) bool) []string {
	return slices.DeleteFunc(slices.Clone(project.Tree.Paths()), func(file string) bool {
		return !junit.LooksLikeTests(file) || !among(file) || project.Owner(file) != nil
	})
}

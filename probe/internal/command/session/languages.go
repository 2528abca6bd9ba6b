package session

import (
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang/junit"
	"github.com/guardprobe/guardprobe/probe/internal/lang/python"
)

// languages lists the ecosystems. Each returns nil for a project that does not use it.
var languages = []func(lang.Project) lang.Language{
	junit.New, // First, since the guard file names its files outright.
	golang.New,
	python.New,
	js.New,
}

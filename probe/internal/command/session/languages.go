package session

import (
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/junit"
)

// languages lists the ecosystems. Each returns nil for a project that does not use it.
var languages = []func(lang.Project) lang.Language{
	junit.New, // First, since the guard file names its files outright.
}

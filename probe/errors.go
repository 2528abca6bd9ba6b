package probe

import (
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/scratch"
)

// Errors to test for with errors.Is. The error itself has the details and the cure.
var (
	ErrNoSuchTest       = trial.ErrNoSuchTest        // An id names no test, or several.
	ErrInvalidGuardFile = guardfile.ErrInvalid       // The guard file does not parse, or breaks its schema.
	ErrUnknownRevision  = scratch.ErrUnknownRevision // A revision names no commit.
)

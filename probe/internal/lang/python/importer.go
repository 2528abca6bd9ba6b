package python

import (
	"regexp"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	failedImport = regexp.MustCompile(`(?:ModuleNotFoundError: No module named|ImportError: cannot import name) ` +
		`'([\w.]+)'`)
	offersUnspelled = regexp.MustCompile(`import\s*\*|\b__getattr__\b`)
)

// Unimported reads the errors with which the interpreter gives up an import.
func (*language) Unimported(output string) []string { return lang.Names(failedImport, output) }

// MayOffer allows for a star import, and for a module that makes up its attributes.
func (*language) MayOffer(source, name string) bool {
	return lang.CountWord(source, name) > 0 || offersUnspelled.MatchString(source)
}

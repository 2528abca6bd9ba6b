package js

import (
	"regexp"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	failedImport = regexp.MustCompile(`(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ` +
		`['"]?([^\s'"]+)|(?:[Ee]xport named|Named export) ['"]([\w$]+)`)
	offersUnspelled = regexp.MustCompile(`export\s*\*|module\.exports`)
)

// Unimported reads the errors with which node, bun, jest and vite give up an import.
func (*language) Unimported(output string) []string { return lang.Names(failedImport, output) }

// MayOffer allows for a star export, and for CommonJS, whose exports are also the default one.
func (*language) MayOffer(source, name string) bool {
	return name == "default" || lang.CountWord(source, name) > 0 || offersUnspelled.MatchString(source)
}

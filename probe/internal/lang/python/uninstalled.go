package python

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var missingModule = regexp.MustCompile(`(?m)^(?:E +)?ModuleNotFoundError: No module named '(\w+)'`)

// whyUninstalled returns what kept a file from being collected, if it is in an inner project with no environment of its
// own, and else "". Only what the project declares counts, so a mistaken import is still the test's own fault.
func (l *language) whyUninstalled(dir, complaint string) string {
	missing := missingModule.FindStringSubmatch(complaint)
	if dir == "." || missing == nil || filepath.Dir(l.environment(dir)) == filepath.Join(l.Checkout, dir) {
		return ""
	}
	requirement := regexp.MustCompile(`(?im)(^\s*|["'])` + strings.ReplaceAll(missing[1], "_", "[-_]") + `\s*($|["'=<>~!;@\[])`)
	declared := false
	for _, name := range append([]string{"requirements.txt"}, manifests...) {
		declared = declared || requirement.MatchString(lang.Content(l.Tree, path.Join(dir, name)))
	}
	if !declared || l.layout().packages[missing[1]] != "" {
		return ""
	}
	return fmt.Sprintf("its project depends on %s, which is not installed\n"+
		"Install the dependencies of %s, or leave it out of the audit's paths", missing[1], dir)
}

package js

import (
	"context"
	_ "embed"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

//go:embed redirect.cjs
var redirect string

// Prepare has node load the copy's file wherever it is asked for the checkout's. The copy's node_modules leads to the
// copy's workspace packages, but any other package really lies in the checkout, and may find the project from there.
func (l *language) Prepare(_ context.Context, c *lang.Copy) (lang.Adaptation, error) {
	if !l.hasPackages() {
		return lang.Adaptation{}, nil
	}
	folders, _ := json.Marshal([]string{lang.RealPath(l.Checkout), lang.RealPath(c.Root), lang.RealPath(c.Temp)})
	script := filepath.Join(c.Store, "node_modules", "redirect.cjs")
	options := strings.TrimSpace("--require " + strconv.Quote(script) + " " + c.Getenv("NODE_OPTIONS"))
	err := c.Ensure(script, []byte(strings.Replace(redirect, "$FOLDERS", string(folders), 1)))
	return lang.Adaptation{Env: []string{"NODE_OPTIONS=" + options}, Files: l.openedConfigs(c)}, err
}

// findPackages reports whether some package of the checkout has dependencies installed.
func (l *language) findPackages() bool {
	return slices.ContainsFunc(l.Tree.Paths(), func(file string) bool {
		if path.Base(file) != "package.json" {
			return false
		}
		_, err := os.Stat(filepath.Join(l.Checkout, path.Dir(file), "node_modules"))
		return err == nil
	})
}

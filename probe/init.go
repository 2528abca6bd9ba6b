package probe

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
)

const firstGuardFile = `# Each guard names a test or a command, and defects that it must catch.
# ` + "`guardprobe run` tries them all, and `guardprobe fix --save` adds the proof of a fix." + `
#
#   - name: ten-percent-discount
#     test: %s
#     expect: "want 900"    # optional: what the failure must say
#     defects:
#       - edit: {file: path/to/source, find: "* 90", replace: "* 80"}
#       - gut: {file: path/to/source, func: FinalPrice}
#       - revert: 4f2a9c1   # the commit that fixed it
#
#   - name: no-important-in-css
#     run: "! grep -rn '!important' styles"
#     defects:
#       - append: {file: styles/app.css, text: "a { color: red !important }"}
guards: []
`

// Init writes a first guard file and returns its path. It never replaces one.
func Init(ctx context.Context, opts Options) (path string, err error) {
	config := opts.Config
	opts.Config = ""
	s, err := opts.open(ctx, "init")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	path = s.GuardFile
	if config != "" {
		path = s.Absolute(config)
	}
	if session.Exists(path) {
		return "", fmt.Errorf("%s exists already; edit it, or remove it first", path)
	}
	example := "price_test.go::TestDiscount"
	if tests, _ := s.Tests(ctx); len(tests) > 0 {
		example = tests[0].ID()
	}
	return path, session.WriteFile(path, fmt.Appendf(nil, firstGuardFile, strconv.Quote(example)))
}

package js

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var diagnostic = regexp.MustCompile(`\bTS\d{4,5}\b`)

// typeCheckers are the packages with which a runner refuses a file for its types.
var typeCheckers = map[kind]string{kindJest: "ts-jest", kindMocha: "ts-node", kindNode: "ts-node"}

// typeError returns the run in which the real runner refused the request's file on clean code for a type, or ran out of
// time to say, or nil. Watched runs check no types, since the compiler knows nothing of the watch. So each file is
// loaded once without it.
func (r watchedRun) typeError(ctx context.Context) (*transcript, error) {
	file, checker := r.req.Tests[0].File, typeCheckers[r.tool.kind]
	isClean := r.req.Switch.Mutant == nil && len(r.copy.Defect) == 0
	if !isClean || checker == "" || !strings.Contains(path.Ext(file), "t") {
		return nil, nil
	}
	return r.typeErrors.Get(file, func() (*transcript, error) {
		req, t := r.req, r.tool
		if r.installed(t.dir, checker).pkg == "" || t.kind == kindNode && !strings.Contains(t.nodeOptions(), checker) {
			return nil, nil
		}
		if t.kind == kindNode && t.atLeast("22") { // It runs a group's body, and drops the hooks that would undo that.
			t.nodeFlags = append(slices.Clip(t.nodeFlags), "--test-force-exit")
		}
		req.Watch, req.Timeout = lang.Watch{}, longGrace
		loading, err := r.start(ctx, r.copy, req, t, noTest)
		if loading.exit.TimedOut {
			return &loading, err
		}
		if !loading.finished && loading.loadError == "" {
			loading.loadError = model.Uncoloured(loading.exit.Output)
		}
		if !diagnostic.MatchString(loading.loadError) {
			return nil, err
		}
		return &loading, err
	})
}

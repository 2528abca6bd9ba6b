package review

import (
	"context"
	"os"
	"path/filepath"

	"github.com/kballard/go-shellquote"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// unattended has no runner wait for a file to change.
var unattended = []string{"CI=true", "npm_config_update_notifier=false"}

// A cleanKey names the clean runs of a test or a command in one tree.
type cleanKey struct {
	project *trial.Project
	id      string
}

func (r *review) commandGuard(name, line string) model.Guard {
	test := model.Test{Name: name, Command: line}
	return model.Guard{Test: test, Confined: true, Env: unattended, Committed: r.files.Files}
}

// commandRecord returns the confined clean runs of a command, which are made once.
func (r *review) commandRecord(ctx context.Context, p *trial.Project, name, line string) (*model.Record, error) {
	return r.cleanRecord(ctx, p, r.commandGuard(name, line))
}

func (r *review) cleanRecord(ctx context.Context, p *trial.Project, guard model.Guard) (*model.Record, error) {
	return r.clean.Get(cleanKey{p, guard.ID()}, func() (*model.Record, error) { return baselineOf(ctx, p, guard) })
}

// activation returns what puts a folder's Python environment on the path, as whoever types a command there has it.
func (r *review) activation(folder string) string {
	for _, dir := range lang.Upward(folder) {
		for _, name := range []string{".venv", "venv"} {
			home := filepath.Join(r.Repo.Root, dir, name)
			if _, err := os.Stat(filepath.Join(home, "pyvenv.cfg")); err == nil {
				return "export PATH=" + shellquote.Join(filepath.Join(home, "bin")) + `:"$PATH"; `
			}
		}
	}
	return ""
}

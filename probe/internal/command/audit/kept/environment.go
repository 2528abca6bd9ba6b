package kept

import (
	"crypto/sha256"
	"os"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// environment is the input that stands for the variables whose names start with its Name. Without one it stands for the
// name of every variable, and the value of each that is not fleeting.
const environment model.InputKind = "environment"

// fleeting has the starts of the names that a shell, a terminal or a CI service sets anew for each job.
var fleeting = strings.Fields(`ACTIONS_ BUILDKITE_ BUILD_ID BUILD_NUMBER BUILD_TAG BUILD_URL CIRCLE_ CI_ GITHUB_ GITLAB_
	HOSTNAME INVOCATION_ID ITERM_ JOURNAL_STREAM OLDPWD RUNNER_ SHLVL SSH_ SYSTEMD_EXEC_PID TERM_SESSION_ID TMUX VSCODE_
	WINDOWID XDG_SESSION_ID`)

// variables returns the settings that an input of the kind environment stands for.
func variables(prefix string) (settings []string) {
	for _, setting := range slices.Sorted(slices.Values(os.Environ())) {
		name, _, _ := strings.Cut(setting, "=")
		isFleeting := slices.ContainsFunc(fleeting, func(start string) bool { return strings.HasPrefix(name, start) })
		switch {
		case !strings.HasPrefix(name, prefix), lang.Among("_ PWD TMPDIR", name): // No test gets the value of these.
		case isFleeting && prefix == "":
			settings = append(settings, name)
		default:
			settings = append(settings, setting)
		}
	}
	return settings
}

// Environment returns the inputs that stand for the variables of tests which may read any. A fleeting one counts if
// a file of the repository among their other inputs has the start of its name.
func (w *World) Environment(others []model.Input) []model.Input {
	inputs := []model.Input{{Kind: environment}}
	for _, other := range others {
		inputs = append(inputs, w.mentions.Value(other.Name, func() (mentioned []model.Input) {
			text := lang.Content(w.Tree, other.Name)
			for _, start := range lang.Where(fleeting, func(start string) bool { return strings.Contains(text, start) }) {
				mentioned = append(mentioned, model.Input{Kind: environment, Name: start})
			}
			return mentioned
		})...)
	}
	return inputs
}

// Hints returns a byte for each variable. That is too little to give a value away, and mostly enough to say which has
// changed.
func Hints() map[string]byte {
	hints := map[string]byte{}
	for _, setting := range variables("") {
		name, _, _ := strings.Cut(setting, "=")
		hints[name] = sha256.Sum256([]byte(setting))[0]
	}
	return hints
}

// Changed returns the names of the variables that are known to have changed since a record was made.
func (r Record) Changed() (names []string) {
	if r.Hints == nil {
		return nil
	}
	now := Hints()
	for _, pair := range [][2]map[string]byte{{now, r.Hints}, {r.Hints, now}} {
		for name, hint := range pair[0] {
			if other, isSet := pair[1][name]; !isSet || other != hint {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

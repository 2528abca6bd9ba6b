// Package watch observes JavaScript tests from inside their process. It instruments the test side, hands switchable
// text to whatever loads code, logs what a run does, and holds the scripts that keep runners warm.
package watch

import (
	"embed"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject/js/mutate"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

//go:embed scripts
var scripts embed.FS

// Disk is the script through which the others write, and which they expect beside them as disk.cjs.
//
//go:embed scripts/disk.cjs
var Disk []byte

// A Text is the version of a file that loaders get.
type Text struct {
	Original string `json:"original"`
	Switched string `json:"switched"`
	Test     bool   `json:"test"` // It is of the test side, and is handed over in plain runs too.
}

// A Kit is a folder with all that the processes of a watched run load. Its path passes through a node_modules, so
// that runners neither transform its scripts nor show them in stack traces.
type Kit struct {
	place *lang.Copy
	dir   string
}

// Install writes a kit into a folder of the copy's store, in place of whatever is there.
func Install(place *lang.Copy, name string, texts map[string]Text) (Kit, error) {
	kit := Kit{place, filepath.Join(place.Store, name, "node_modules", "guardprobe")}
	err := os.RemoveAll(filepath.Join(place.Store, name))
	err = errors.Join(err, place.Install(scripts, "scripts", kit.dir))
	for file, text := range texts {
		text.Original = strings.TrimPrefix(text.Original, "\uFEFF")
		if err == nil {
			err = kit.writeJSON("texts/"+file+".json", text)
		}
	}
	return kit, errors.Join(err, kit.writeJSON("texts.json", slices.Sorted(maps.Keys(texts))))
}

func (k Kit) writeJSON(name string, value any) error {
	data, _ := json.Marshal(value) // Strings and booleans always encode.
	return k.place.WriteFile(k.Path(name), data)
}

// Path returns the path of one of the kit's files.
func (k Kit) Path(name string) string { return filepath.Join(k.dir, filepath.FromSlash(name)) }

// Settings tell the processes of one run what to do.
type Settings struct {
	Root     string `json:"root"` // The copy's real path.
	Checkout string `json:"checkout"`
	Texts    string `json:"texts"`
	Log      string `json:"log"`

	Plain   bool  `json:"plain"`   // Only the test side is watched.
	Record  bool  `json:"record"`  // Log what is reached.
	Lenient bool  `json:"lenient"` // A fatal check does not end its test.
	Steps   int64 `json:"steps"`   // For each test. Zero is no limit.
	Tests   int   `json:"tests"`   // How many tests may run out of steps.
	Site    int   `json:"site"`    // Where the switch is on. Zero is nowhere.
	mutate.Switch
}

// Variable returns the settings as they go into a process's environment.
func (s Settings) Variable() string {
	data, _ := json.Marshal(s) // Strings, numbers and booleans always encode.
	return "GUARDPROBE_WATCH=" + string(data)
}

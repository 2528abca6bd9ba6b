// Package gate reads how a project runs its tests: its own test commands, the files that steer them, and the steps of
// its CI workflows. It only reads text. Whether a command still goes red is for a run to show.
package gate

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// A Command is one way in which people run a project's tests. The zero Command is the test's own runner.
type Command struct {
	Dir, Line string
}

// String returns the command as a shell in the repository's root takes it.
func (c Command) String() string {
	if c.Line == "" {
		return ""
	}
	return lang.InDir(c.Dir, c.Line)
}

var (
	makefiles  = []string{"GNUmakefile", "makefile", "Makefile"}
	testTarget = regexp.MustCompile(`(?m)^([\w./-]+[ \t]+)*test([ \t]+[\w./-]+)*[ \t]*:($|[^=])`)
)

// Commands returns those that may run a file's tests: the project's own, else the runner.
func Commands(tree lang.Tree, settings *guardfile.File, testFile string) []Command {
	if commands := ownCommands(tree, settings, testFile); len(commands) > 0 {
		return commands
	}
	module, isInModule := lang.Nearest(tree, path.Dir(testFile), "go.mod")
	if familyOf(testFile) == golang && isInModule {
		return []Command{{module, goTest(settings.Go)}}
	}
	return []Command{{}}
}

// Own returns the nearest command that the project itself names for a file's tests, if there is one.
func Own(tree lang.Tree, settings *guardfile.File, file string) (Command, bool) {
	commands := ownCommands(tree, settings, file)
	if len(commands) == 0 {
		return Command{}, false
	}
	return commands[0], true
}

// ownCommands returns the guard file's, else each `make test` and `npm test` in the folders above a file.
func ownCommands(tree lang.Tree, settings *guardfile.File, testFile string) (commands []Command) {
	if settings.Gate != "" {
		return []Command{{".", settings.Gate}}
	}
	for _, dir := range lang.Upward(path.Dir(testFile)) {
		hasTarget := func(name string) bool { return testTarget.MatchString(lang.Content(tree, path.Join(dir, name))) }
		if slices.ContainsFunc(makefiles, hasTarget) {
			commands = append(commands, Command{dir, "make test"})
		}
		if familyOf(testFile) != javaScript || scriptsOf(tree, path.Join(dir, "package.json"))["test"] == "" {
			continue
		}
		if lang.Has(tree, dir, "bun.lock", "bun.lockb") {
			commands = append(commands, Command{dir, "bun run test"})
		} else {
			commands = append(commands, Command{dir, "npm test"})
		}
	}
	return commands
}

// goTest returns the command for a whole module. Unlike a run of one package, it shows what the pattern leaves out.
func goTest(settings guardfile.GoSettings) string {
	words := append([]string{"go", "test"}, settings.Flags...)
	if len(settings.Tags) > 0 {
		words = append(words, "-tags="+strings.Join(settings.Tags, ","))
	}
	return shellquote.Join(append(words, "./...")...)
}

func scriptsOf(tree lang.Tree, manifest string) map[string]string {
	var parsed struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(lang.Content(tree, manifest)), &parsed) // One that does not parse runs nothing.
	return parsed.Scripts
}

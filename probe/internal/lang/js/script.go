package js

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	commandBreak = regexp.MustCompile(`&&|\|\||[;|]`)
	assignment   = regexp.MustCompile(`^[A-Za-z_]\w*=[^$]*$`)
	// scriptCall matches a command that runs another script: what stands before, the name, and the arguments.
	scriptCall = regexp.MustCompile(`^(.*?)\b(?:(?:npm|pnpm|yarn|bun)(?: -\S+)* run(?:-script)?|pnpm|yarn|npm)` +
		`(?: -\S+)* ([\w:.-]+)(?: --)?( .*)?$`)
	scriptList = regexp.MustCompile(`\b(?:npm-run-all|run-s|run-p) (.*)`)
)

// script reads the plainest of a package's test scripts that calls one of some runners.
func (l *language) script(dir string, kinds ...kind) (setup, bool) {
	scripts := l.index.Manifest(dir).Scripts
	names := lang.Where(slices.Collect(maps.Keys(scripts)), func(name string) bool {
		return strings.Contains(name, "test") || strings.Contains(name, "unit") || slices.Contains(kinds, kind(name))
	})
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(scriptRank(a)-scriptRank(b), cmp.Compare(a, b)) })
	for _, name := range names {
		for _, command := range commandsOf(scripts, name) {
			words, _ := shellquote.Split(command)
			for _, k := range kinds {
				if s, calls := readCommand(k, words); calls {
					s.dir = dir
					return l.asTheShellHasIt(s, command), true
				}
			}
		}
	}
	return setup{}, false
}

func scriptRank(name string) int {
	if name != "test" && !strings.Contains(name, "unit") {
		return 100 + len(name)
	}
	return len(name)
}

// commandsOf returns the commands of a script, with those of the scripts that it runs in their place.
func commandsOf(scripts map[string]string, name string) (commands []string) {
	others := maps.Clone(scripts) // Scripts may run each other.
	delete(others, name)
	for _, command := range commandBreak.Split(scripts[name], -1) {
		command = strings.TrimSpace(command)
		call, list := scriptCall.FindStringSubmatch(command), scriptList.FindStringSubmatch(command)
		switch {
		case call != nil && others[call[2]] != "":
			inner := commandsOf(others, call[2])
			for i := range inner {
				if i == len(inner)-1 {
					inner[i] += call[3]
				}
				commands = append(commands, call[1]+inner[i])
			}
		case list != nil:
			for _, listed := range strings.Fields(list[1]) {
				commands = append(commands, commandsOf(others, listed)...)
			}
		default:
			commands = append(commands, command)
		}
	}
	return commands
}

// readCommand returns what a command passes to the runner, if it starts that runner.
func readCommand(k kind, words []string) (setup, bool) {
	at := slices.IndexFunc(words, func(word string) bool {
		name := strings.TrimSuffix(path.Base(word), path.Ext(word))
		isAlias := k == kindNode && word == "tsx" || k == kindMocha && name == "_mocha"
		return name == string(k) && !strings.HasPrefix(word, "-") || isAlias
	})
	runsNoTests := k == kindNode && !slices.Contains(words, "--test") ||
		k == kindBun && slices.Index(words[at+1:], "test") != 0 ||
		at > 0 && words[at-1] == "--env" // A linter is told of the runner's globals.
	if at < 0 || runsNoTests {
		return setup{}, false
	}
	s := setup{kind: k}
	for _, word := range words[:at] {
		word = strings.Replace(word, "--node-options=", "NODE_OPTIONS=", 1) // As npx passes them on.
		if assignment.MatchString(word) {
			s.env = append(s.env, word)
		}
	}
	if node := slices.Index(words[:at], "node"); node >= 0 {
		s.nodeFlags = carried[kindNode].Pick(words[node+1 : at])
	}
	switch k {
	case kindMocha:
		s.flags = mochaArguments(words[at+1:])
	case kindNode:
		s.nodeFlags = carried[kindNode].Pick(words[at+1:])
	default:
		s.flags = carried[k].Pick(words[at+1:])
	}
	if words[at] == "tsx" {
		s.nodeFlags = append(s.nodeFlags, "--import", "tsx")
	}
	return s, true
}

// asTheShellHasIt narrows mocha's patterns that are not in quotes. To sh, ** is one folder, and mocha gets the pattern
// itself only if no file fits that.
func (l *language) asTheShellHasIt(s setup, command string) setup {
	for i, word := range s.flags {
		if s.kind != kindMocha || !strings.Contains(word, "**") || !slices.Contains(strings.Fields(command), word) {
			continue
		}
		fits := func(file string) bool {
			matches, _ := path.Match(path.Join(s.dir, word), file)
			return matches
		}
		if slices.ContainsFunc(l.Tree.Paths(), fits) {
			s.flags[i] = strings.ReplaceAll(word, "**", "*")
		}
	}
	return s
}

package gate

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// A family is a language, as far as the names of its files show it.
type family int

const (
	golang family = iota + 1
	python
	javaScript
)

var (
	codeNames = map[family]*regexp.Regexp{
		golang:     regexp.MustCompile(`\.go$`),
		python:     regexp.MustCompile(`\.py$`),
		javaScript: regexp.MustCompile(`\.[cm]?[jt]sx?$`),
	}
	// settingsNames are the files in which a runner looks for its settings, or that can take the runner's place.
	settingsNames = map[family]*regexp.Regexp{
		golang: regexp.MustCompile(`^go\.(mod|work)$`),
		python: regexp.MustCompile(`^(\.?pytest\.(ini|toml|py)|tox\.ini|setup\.cfg|pyproject\.toml|sitecustomize\.py)$`),
		javaScript: regexp.MustCompile(`^(package\.json|bunfig\.toml|\.mocharc\..*|` +
			`(jest|vitest|vite)[.-].*(config|setup|workspace).*|(jest|vitest|vite)\.(config|setup|workspace)\..*)$`),
	}
	// recipes are the files that a program reads without being told to.
	recipes = map[*regexp.Regexp]*regexp.Regexp{
		regexp.MustCompile(`(?i)\bmake\b`): regexp.MustCompile(`^((GNU)?[Mm]akefile|.*\.mk)$`),
		regexp.MustCompile(`\b(npm|pnpm|yarn|bun)\b`): regexp.MustCompile(
			`^(package\.json|\.npmrc|pnpm-workspace\.yaml|turbo\.json|nx\.json)$`),
		regexp.MustCompile(`\bjust\b`):   regexp.MustCompile(`^\.?[Jj]ustfile$`),
		regexp.MustCompile(`\btask\b`):   regexp.MustCompile(`^[Tt]askfile\.ya?ml$`),
		regexp.MustCompile(`\b[nt]ox\b`): regexp.MustCompile(`^(noxfile\.py|tox\.(ini|toml))$`),
	}
	scriptName = regexp.MustCompile(`\.(sh|bash|py|[cm]?[jt]s|ini|toml|cfg|json|ya?ml|env|txt)$`)
	word       = regexp.MustCompile(`[\w.-]+`)
	comment    = regexp.MustCompile(`(?m)^\s*#[^!].*$`)
)

func familyOf(file string) family {
	for f, names := range codeNames {
		if names.MatchString(file) {
			return f
		}
	}
	return 0
}

// IsSettings reports whether some runner looks for its settings in a file of this name.
func IsSettings(file string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(settingsNames)), func(names *regexp.Regexp) bool {
		return names.MatchString(path.Base(file))
	})
}

// IsRecipe reports whether make, npm or the like takes its commands from a file of this name.
func IsRecipe(file string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(recipes)), func(names *regexp.Regexp) bool {
		return names.MatchString(path.Base(file))
	})
}

// OnlySteers reports a changed file that says how tests are run, and whose change cannot alter what the code does.
func (c Change) OnlySteers(file string) bool {
	isPython := familyOf(file) == 0 && settingsNames[python].MatchString(path.Base(file))
	if !isPython && path.Base(file) != "package.json" {
		return false
	}
	rest := func(tree lang.Tree) string {
		if isPython {
			sections := section.Split(lang.Content(tree, file), -1)
			sections = slices.DeleteFunc(slices.DeleteFunc(sections, packagingSection.MatchString), pytestSection.MatchString)
			return strings.Join(strings.Fields(strings.Join(sections, " ")), " ")
		}
		var manifest map[string]any
		_ = json.Unmarshal([]byte(lang.Content(tree, file)), &manifest) // One that does not parse holds nothing.
		for _, key := range strings.Fields("version scripts jest mocha devDependencies") {
			delete(manifest, key)
		}
		return fmt.Sprint(manifest)
	}
	return c.matters(file) && rest(c.Base) == rest(c.Now)
}

// A Change is the difference between two trees.
type Change struct {
	Base, Now lang.Tree
	Files     []string
}

// Settings returns the changed files that the runner of a test file takes settings from.
func (c Change) Settings(testFile string) []string {
	names := settingsNames[familyOf(testFile)]
	return lang.Where(c.Files, func(file string) bool {
		isAbove := slices.Contains(lang.Upward(path.Dir(testFile)), path.Dir(file))
		return names != nil && isAbove && names.MatchString(path.Base(file)) && c.matters(file)
	})
}

// Scripts returns the changed files that a command may take its steps from, directly or not.
func (c Change) Scripts(command Command) []string {
	read := slices.Concat(scripts(c.Base, command), scripts(c.Now, command))
	target := path.Join(command.Dir, "test") // make does nothing for a target that is there as a file or a folder.
	isTargetNew := command.Line == "make test" && len(lang.Below(c.Base.Paths(), target)) == 0
	return lang.Where(c.Files, func(file string) bool {
		return slices.Contains(read, file) && c.matters(file) || isTargetNew && strings.HasPrefix(file+"/", target+"/")
	})
}

// Words returns those that one form of some files has and the other lacks.
func (c Change) Words(files []string) map[string]bool {
	counts := map[string]int{}
	for _, file := range files {
		for _, w := range word.FindAllString(lang.Content(c.Base, file), -1) {
			counts[w]--
		}
		for _, w := range word.FindAllString(lang.Content(c.Now, file), -1) {
			counts[w]++
		}
	}
	changed := map[string]bool{}
	for w, n := range counts {
		changed[w] = n != 0
	}
	return changed
}

// scripts follows a command to the files that it reads or names, and those to the ones that they name.
func scripts(tree lang.Tree, command Command) []string {
	paths := lang.Where(lang.Below(tree.Paths(), command.Dir), func(file string) bool {
		mode, _ := tree.Mode(file)
		isScript := IsRecipe(file) || scriptName.MatchString(file) || mode&0o100 != 0
		return isScript && !lang.InFolder(file, "node_modules", "vendor", "testdata")
	})
	usedBy := func(text string) []string {
		words := word.FindAllString(text, -1)
		var implied []*regexp.Regexp
		for program, names := range recipes {
			if program.MatchString(text) {
				implied = append(implied, names)
			}
		}
		return lang.Where(paths, func(file string) bool {
			isImplied := func(names *regexp.Regexp) bool { return names.MatchString(path.Base(file)) }
			return slices.Contains(words, path.Base(file)) || slices.ContainsFunc(implied, isImplied)
		})
	}
	return lang.Reachable(usedBy(command.Line), func(file string) []string {
		switch {
		case path.Base(file) == "package.json":
			return usedBy(testScripts(scriptsOf(tree, file)))
		case familyOf(file) != 0: // The files that code names are mostly its imports.
			return nil
		}
		return usedBy(comment.ReplaceAllString(lang.Content(tree, file), ""))
	})
}

// testScripts returns the text of a package's test script, and of those that run with it.
func testScripts(all map[string]string) (text string) {
	names := lang.Reachable([]string{"pretest", "test", "posttest"}, func(name string) []string {
		return lang.Where(slices.Sorted(maps.Keys(all)), func(other string) bool {
			group, _, _ := strings.Cut(other, ":") // As in "run-s test:*".
			return strings.Contains(all[name], other) || strings.Contains(all[name], group+":*")
		})
	})
	for _, name := range names {
		text += all[name] + "\n"
	}
	return text
}

// matters reports whether a file changed in more than what it says about a package and its dependencies.
func (c Change) matters(file string) bool { return gist(c.Base, file) != gist(c.Now, file) }

var (
	section          = regexp.MustCompile(`(?m)^\[`)
	pytestSection    = regexp.MustCompile(`^(tool[.:])?pytest[\].]`)
	packagingSection = regexp.MustCompile(`^(project|project\.(urls|optional-dependencies|scripts)|build-system|` +
		`dependency-groups|metadata|tool\.(poetry|uv|ruff|mypy|black|isort|pyright)(\.[^\]]*dependencies|\.lint.*)?)\]`)
)

func gist(tree lang.Tree, file string) string {
	mode, exists := tree.Mode(file)
	text := lang.Content(tree, file)
	switch path.Base(file) {
	case "go.mod": // It decides which folders ./... takes in by being there.
		text = ""
	case "package.json":
		var manifest map[string]any
		if json.Unmarshal([]byte(text), &manifest) == nil {
			text = fmt.Sprint(testScripts(scriptsOf(tree, file)),
				manifest["jest"], manifest["mocha"], manifest["workspaces"], manifest["config"], manifest["bin"])
		}
	case "pyproject.toml", "setup.cfg":
		text = strings.Join(slices.DeleteFunc(section.Split(text, -1), packagingSection.MatchString), "[")
	}
	return fmt.Sprint(exists, mode, text)
}

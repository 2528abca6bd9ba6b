package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	variableUse = regexp.MustCompile(`\$[({](\w+)[)}]`)
	message     = regexp.MustCompile(`^(#.*|echo( "[^"]*"| [^;&|>"]*)?)$`)
	exports     = regexp.MustCompile(`(?m)^ *(export|[-s]?include|\.EXPORT_ALL_VARIABLES)\b`)
	wholeModule = regexp.MustCompile(`^((?:\w+=[\w./-]* )*go test(?: [\w=.,/-]+)*?) \./\.\.\.((?: -[\w=.,/-]+)*)$`)
	testRule    = regexp.MustCompile(`(?m)^(?:[\w./-]+[ \t]+)*test(?:[ \t]+[\w./-]+)*[ \t]*:([^=#\n][^#\n]*)?.*\n((?:\t.*\n?)*)`)
	// plainRun matches a runner that is given nothing but paths, and flags that change no result.
	plainRun = regexp.MustCompile(`^(npx |uv run |poetry run |python3? -m )*(go test|pytest|vitest|jest|mocha|bun test|` +
		`node --test)( (-v+|-q|--verbose|--run|-count=1|[\w.][\w./*]*))*$`)
	watchFlag = regexp.MustCompile(`\s(--watch(All)?|watch)(\s|$)`)
	reachFlag = regexp.MustCompile(`\s--?(tags|C)[= ]|GOFLAGS=`) // It has ./... take other tests than a plain run has.
)

// steps returns the lines that a command runs, as far as one reading shows them.
func (c Command) steps(tree lang.Tree) (steps []string) {
	switch c.Line {
	case "make test":
		steps = recipe(c.makefile(tree))
	case "npm test", "bun run test":
		scripts := scriptsOf(tree, path.Join(c.Dir, "package.json"))
		steps = []string{scripts["pretest"], scripts["test"], scripts["posttest"]}
	default:
		steps = []string{c.Line}
	}
	for i, step := range steps {
		steps[i] = strings.Trim(step, " \t@")
	}
	return slices.DeleteFunc(steps, func(step string) bool { return step == "" || message.MatchString(step) })
}

func (c Command) makefile(tree lang.Tree) (text string) {
	for _, name := range makefiles {
		text += lang.Content(tree, path.Join(c.Dir, name))
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// recipe returns the prerequisites and the lines of a Makefile's test rule.
func recipe(makefile string) (steps []string) {
	for _, rule := range testRule.FindAllStringSubmatch(makefile, -1) {
		steps = append(steps, rule[1])
		steps = append(steps, strings.Split(expanded(makefile, rule[2], 2), "\n")...)
	}
	return steps
}

// expanded puts in the values of the variables that a Makefile sets just once, down to some depth.
func expanded(makefile, text string, depth int) string {
	return variableUse.ReplaceAllStringFunc(text, func(use string) string {
		name := variableUse.FindStringSubmatch(use)[1]
		settings := regexp.MustCompile(`(?m)^\s*`+name+`\s*[:?+!]*=[ \t]*(.*)$`).FindAllStringSubmatch(makefile, -1)
		if len(settings) != 1 || depth == 0 {
			return use
		}
		return expanded(makefile, settings[0][1], depth-1)
	})
}

// GoRun returns what stands before and after the packages, in a command that is only one go test of a whole module.
func (c Command) GoRun(tree lang.Tree) (head, tail string, is bool) {
	steps := c.steps(tree)
	if len(steps) != 1 || c.setsVariables(tree) || reachFlag.MatchString(steps[0]) {
		return "", "", false
	}
	match := wholeModule.FindStringSubmatch(steps[0])
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

// IsPlain reports whether a command does no more than start one runner, as guardprobe does.
func (c Command) IsPlain(tree lang.Tree) bool {
	steps := c.steps(tree)
	return len(steps) == 1 && plainRun.MatchString(steps[0]) && !c.setsVariables(tree)
}

// setsVariables reports a Makefile that may give its recipes variables, by itself or through another.
func (c Command) setsVariables(tree lang.Tree) bool {
	return c.Line == "make test" && exports.MatchString(c.makefile(tree))
}

// Watches reports whether a command asks its runner to go on, and to wait for files to change.
func (c Command) Watches(tree lang.Tree) bool {
	return slices.ContainsFunc(c.steps(tree), watchFlag.MatchString)
}

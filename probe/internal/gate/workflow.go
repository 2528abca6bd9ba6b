package gate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var (
	workflowName = regexp.MustCompile(`^(\.(github|gitea|forgejo)/(workflows|actions)/.*|\.circleci/.*|\.buildkite/.*|` +
		`\.gitlab/.*|\.gitlab-ci|\.travis|\.?azure-pipelines.*|bitbucket-pipelines)\.ya?ml$|^Jenkinsfile$`)
	// setsPipefail matches the workflows of the systems whose shell has that option on by default.
	setsPipefail = regexp.MustCompile(`^\.(circleci|gitlab)`)
	// safeShell matches the setting, as fmt prints it, for which GitHub turns that option on.
	safeShell   = regexp.MustCompile(`(^|[\[ ])shell:(bash\]?\]?( |$)|.*pipefail)`)
	testCommand = regexp.MustCompile(`\b(go test|gotestsum|ginkgo|pytest|unittest|tox|nox|manage\.py test|` +
		`vitest|jest|mocha|node --test|(make|just|task)( \S+)*? (test|check)\S*|` +
		`(npm|pnpm|yarn|bun)( \S+)*? test\S*|guardprobe( review| audit| run|(/\S*)?@\S+))(\s|;|$)`)
	onlyMentions = regexp.MustCompile(`(^|[;&|]\s*)(#|//|echo\b|printf\b|true\b|:\s)[^;&|]*$|\b(install|add)\b[^;&|]*$`)

	// These find, in the rest of a command's line, what drops its exit code and what makes it run fewer tests.
	dropsCode = regexp.MustCompile(`\|\|.*|;\s*(true|:|exit 0)\s*$|[^&]&\s*$`)
	pipesOn   = regexp.MustCompile(`^(?:[^|'";]|'[^']*'|"[^"]*")*(\|[^|].*)`)
	passesOn  = regexp.MustCompile(`\b(exit( [1-9$]|\s*($|[;)}]))|false\b)`)
	narrows   = regexp.MustCompile(`(^|\s)(-(run|skip|k|m|t|g)[= ]\S+|` +
		`--[\w-]*(?i:select|ignore|exclude|pattern|grep|filter|skip|only|changed|related|failed)\S*( [^-\s]\S*)?|` +
		`(-short|-list|-u|-i|--update\w*|--co|--lf|--passWithNoTests|--dry-run)\b)`)
	// These tell a path that a command is given, and a word after which that is no flag's value.
	operand   = regexp.MustCompile(`^[\w.*][^=$]*(/|\.(py|[cm]?[jt]sx?)\b)|^\.$`)
	takesNone = regexp.MustCompile(`^([^-].*|.*=.*|-[qvxs]+|-race|-cover|--)$`)
	endsEarly = regexp.MustCompile(`^(set \+e|exit 0)$`)
)

// The keys of a workflow, by what they do.
var (
	scriptKeys    = []string{"run", "script", "command", "commands", "uses", "bash", "cmd"}
	excusingKeys  = []string{"continue-on-error", "allow_failure", "continueOnError", "soft_fail"}
	conditionKeys = []string{"if", "condition", "when", "rules", "only", "except"}
	eventKeys     = []string{"push", "pull_request", "merge_group", "workflow_call"}
	alwaysTrue    = regexp.MustCompile(`^(\$\{\{)?\s*(always\(\)|!\s*cancelled\(\)|success\(\)|true|always)\s*(\}\})?$`)
)

// IsWorkflow reports whether a file tells a CI system what to run.
func IsWorkflow(file string) bool { return workflowName.MatchString(file) }

// A step is a line of a workflow that runs tests.
type step struct {
	file, line string
	program    string
	softeners  []string // What keeps it from running, or its failure from counting.
	paths      []string // Those to which it is limited.
}

// A Softening is a step that a change dropped or softened.
type Softening struct {
	model.Place
	Command string
	How     string // What softens it. Empty if it was dropped.
}

// Softenings compares the steps that run tests, over all workflows, so that a step may move or take another form.
// declared is the guard file's test command, if it has one.
func (c Change) Softenings(declared string) (found []Softening) {
	if !slices.ContainsFunc(c.Files, IsWorkflow) {
		return nil
	}
	old, now := steps(c.Base, declared), steps(c.Now, declared)
	pair := func(alike func(a, b step) bool, paired func(a, b step)) {
		old = slices.DeleteFunc(old, func(a step) bool {
			i := slices.IndexFunc(now, func(b step) bool { return alike(a, b) })
			if i >= 0 {
				paired(a, now[i])
				now = slices.Delete(now, i, i+1)
			}
			return i >= 0
		})
	}
	compare := func(a, b step) {
		if more := b.softerThan(a); len(more) > 0 {
			found = append(found, Softening{c.place(b), a.line, strings.Join(more, ", ")})
		}
	}
	firm := slices.Clone(now)
	pair(func(a, b step) bool { return a.line == b.line && len(b.softerThan(a)) == 0 }, compare)
	pair(func(a, b step) bool { return a.program == b.program && len(b.softerThan(a)) == 0 }, compare)
	pair(func(a, b step) bool { return a.program == b.program }, compare)
	pair(func(_, _ step) bool { return true }, compare)
	for _, a := range old {
		if !slices.ContainsFunc(firm, func(b step) bool { return a.line == b.line && len(b.softerThan(a)) == 0 }) {
			found = append(found, Softening{Place: c.place(a), Command: a.line})
		}
	}
	return found
}

func (s step) softerThan(old step) []string {
	more := lang.Where(s.softeners, func(softener string) bool { return !slices.Contains(old.softeners, softener) })
	isLost := func(path string) bool {
		return !slices.ContainsFunc(s.paths, func(kept string) bool {
			return strings.HasPrefix(path+"/", strings.TrimRight(kept, "./")+"/")
		})
	}
	if s.program == old.program && len(s.paths) > 0 && (len(old.paths) == 0 || slices.ContainsFunc(old.paths, isLost)) {
		more = append(more, "only "+strings.Join(s.paths, " "))
	}
	return more
}

// place returns the line of a step in the subject, or else its file's first.
func (c Change) place(s step) model.Place {
	before, _, found := strings.Cut(lang.Content(c.Now, s.file), s.line)
	if !found {
		before = ""
	}
	return model.Place{File: s.file, Line: 1 + strings.Count(before, "\n")}
}

func steps(tree lang.Tree, declared string) (all []step) {
	for _, file := range lang.Where(tree.Paths(), IsWorkflow) {
		r := workflowReader{file: file, declared: declared, pipefail: setsPipefail.MatchString(file)}
		text := lang.Content(tree, file)
		var root map[string]any
		if file == "Jenkinsfile" {
			r.readScript(strings.NewReplacer(`'`, " ", `"`, " ").Replace(text), nil)
		} else if yaml.Unmarshal([]byte(text), &root) == nil { // A workflow that does not parse runs nothing.
			r.read(root, false, eventLimits(root["on"]))
		}
		all = append(all, r.steps...)
	}
	return all
}

// eventLimits describes the changes for which a GitHub workflow does not run.
func eventLimits(on any) (limits []string) {
	if on == nil {
		return nil
	}
	events, isMap := on.(map[string]any)
	runs := false
	for _, event := range eventKeys {
		filters, has := events[event]
		runs = runs || has || !isMap && slices.Contains(word.FindAllString(fmt.Sprint(on), -1), event)
		named, _ := filters.(map[string]any)
		for _, key := range []string{"paths", "paths-ignore", "branches-ignore"} {
			if named[key] != nil {
				limits = append(limits, fmt.Sprintf("%s: %v", key, named[key]))
			}
		}
	}
	if !runs {
		limits = append(limits, "no push or pull request starts it")
	}
	return limits
}

type workflowReader struct {
	file, declared string
	pipefail       bool // The shell at hand fails a pipeline if any of its commands fails.
	steps          []step
}

// read walks a workflow. softeners are those of the jobs and steps around a value.
func (r *workflowReader) read(value any, isScript bool, softeners []string) {
	switch v := value.(type) {
	case string:
		if isScript {
			r.readScript(v, softeners)
		}
	case []any:
		for _, item := range v {
			r.read(item, isScript, softeners)
		}
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		for _, key := range keys {
			text := fmt.Sprint(v[key])
			excuses := slices.Contains(excusingKeys, key) && text != "false"
			if excuses || slices.Contains(conditionKeys, key) && !alwaysTrue.MatchString(text) {
				softeners = append(slices.Clip(softeners), key+": "+text)
			}
		}
		outer := r.pipefail
		r.pipefail = outer || safeShell.MatchString(fmt.Sprint("shell:", v["shell"], " ", v["defaults"]))
		for _, key := range keys {
			r.read(v[key], slices.Contains(scriptKeys, key), softeners)
		}
		r.pipefail = outer
	}
}

func (r *workflowReader) readScript(script string, softeners []string) {
	keepsCode := r.pipefail || strings.Contains(script, "pipefail") || strings.Contains(script, "PIPESTATUS")
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
		line = strings.TrimSpace(line)
		if endsEarly.MatchString(line) {
			softeners = append(slices.Clip(softeners), line)
		}
		start, end, found := r.findCommand(line)
		if !found {
			continue
		}
		s := step{file: r.file, line: line, program: strings.Fields(line[start:end])[0], softeners: slices.Clone(softeners)}
		if tail := dropsCode.FindString(line[start:]); tail != "" && !passesOn.MatchString(tail) {
			s.softeners = append(s.softeners, strings.TrimSpace(tail))
		}
		if pipe := pipesOn.FindStringSubmatch(line[start:]); pipe != nil && !keepsCode {
			s.softeners = append(s.softeners, pipe[1])
		}
		for _, flag := range narrows.FindAllString(line[start:], -1) {
			s.softeners = append(s.softeners, strings.TrimSpace(flag))
		}
		s.paths = pathsIn(line[start:])
		r.steps = append(r.steps, s)
	}
}

// pathsIn returns the paths to which a command is limited. Go's ./... is no limit.
func pathsIn(command string) (paths []string) {
	if end := strings.IndexAny(command, "|;&>"); end >= 0 {
		command = command[:end]
	}
	words := strings.Fields(command)
	for i := 1; i < len(words); i++ {
		if operand.MatchString(words[i]) && takesNone.MatchString(words[i-1]) {
			paths = append(paths, words[i])
		}
	}
	if slices.Contains(words, "./...") {
		return nil
	}
	return paths
}

func (r *workflowReader) findCommand(line string) (start, end int, found bool) {
	places := testCommand.FindAllStringIndex(line, -1)
	if i := strings.Index(line, r.declared); r.declared != "" && i >= 0 {
		places = append(places, []int{i, i + len(r.declared)})
	}
	for _, at := range places {
		if !onlyMentions.MatchString(line[:at[0]]) {
			return at[0], at[1], true
		}
	}
	return 0, 0, false
}

package syntax

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// The commands of testscript that check something, and those that only set the stage. Any other may do either: exec
// runs the guarded program as it does a tool, and a project adds commands of its own.
const (
	scriptChecks = "cmp cmpenv exists grep stdout stderr ttyout"
	scriptChores = "cd chmod cp env kill mkdir mv rm skip stdin stop symlink ttyin unix2dos unquote"
)

var scriptWord = regexp.MustCompile(`(?:'[^']*'|[^\s'#])+|#.*`)

func readScriptSuite(index *source.Index, runner source.ScriptRunner) Suite {
	holder := model.Test{File: runner.File, Name: runner.Test.Name.Name, Group: path.Dir(runner.File)}
	suite := Suite{Runners: []model.Test{holder}, Open: runner.Shared}
	taken := map[string]bool{}
	for _, file := range index.Scripts(runner) {
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		name := stem
		for i := 1; taken[name]; i++ {
			name = fmt.Sprintf("%s#%d", stem, i)
		}
		taken[name] = true
		test := model.Test{File: file, Name: Within(holder, name).Name, Line: 1, Group: holder.Group}
		test.Bodies = []model.Position{{File: file}}
		test.Heads = []model.Place{{File: file, Line: 1}}
		suite.Specs = append(suite.Specs, Spec{Test: test})
	}
	return suite
}

// ScriptOutline returns a script as one test function, with a call for each command.
func ScriptOutline(index *source.Index, file string, data []byte) *model.File {
	lines := 1 + bytes.Count(data, []byte("\n"))
	whole := func(kind model.Kind, text string) *model.Node {
		return &model.Node{Kind: kind, Text: text, End: len(data), Line: 1, EndLine: lines}
	}
	outline := &model.File{Path: file, Data: data}
	archive, body := txtar.Parse(data), whole(model.Block, "").As(model.Body)
	at := 0
	for i, line := range strings.SplitAfter(string(archive.Comment), "\n") {
		body.Add(scriptLine{line, i + 1, at}.statement())
		at += len(line)
	}
	test := whole(model.Function, path.Base(file)).With(model.IsTest, model.Scope).Add(body)
	for _, section := range archive.Files {
		test.Add(&model.Node{Text: section.Name + "\n" + string(section.Data), Line: 1, EndLine: 1})
	}
	for _, runner := range index.RunnersOf(file) { // The script depends on all that its runner sets up.
		test.Add(&model.Node{Kind: model.Name, Text: runner.Test.Name.Name, Line: 1, EndLine: 1})
		outline.Sees = append(outline.Sees, runner.File)
	}
	outline.Root = whole(model.Block, "").With(model.Scope).Add(test)
	lang.Link(outline)
	return outline
}

type scriptLine struct {
	text           string
	number, offset int
}

func (l scriptLine) node(kind model.Kind, text string, from, to int) *model.Node {
	return &model.Node{Kind: kind, Text: text, Start: from, End: to, Line: l.number, EndLine: l.number}
}

func (l scriptLine) words() (words []*model.Node) {
	for _, span := range scriptWord.FindAllStringIndex(l.text, -1) {
		if text := l.text[span[0]:span[1]]; text[0] != '#' {
			word := l.node(model.Literal, unquoteWord(text), l.offset+span[0], l.offset+span[1])
			words = append(words, word.With(model.Text).As(model.Value))
		}
	}
	return words
}

// unquoteWord takes the quotes away. Between two of them, two more stand for one.
func unquoteWord(text string) string {
	var word strings.Builder
	parts := strings.Split(text, "'")
	for i, part := range parts {
		if part == "" && i%2 == 0 && i > 0 && i < len(parts)-1 {
			part = "'"
		}
		word.WriteString(part)
	}
	return word.String()
}

// statement returns the line's command, within a branch if it has conditions. It is nil if there is none.
func (l scriptLine) statement() *model.Node {
	words := l.words()
	if len(words) == 0 {
		return nil
	}
	from, to, condition := words[0].Start, words[len(words)-1].End, ""
	for len(words) > 1 && strings.HasPrefix(words[0].Text, "[") {
		condition, words = condition+words[0].Text, words[1:]
	}
	command := l.command(words)
	if condition == "" {
		return command
	}
	return l.node(model.If, "", from, to).Add(
		l.node(model.Name, condition, from, from).With(model.Outside).As(model.Condition),
		l.node(model.Block, "", from, to).As(model.Body).Add(command))
}

func (l scriptLine) command(words []*model.Node) *model.Node {
	call := l.node(model.Call, "", words[0].Start, words[len(words)-1].End)
	if words[0].Text == "!" && len(words) > 1 {
		call.Text, words = "!", words[1:]
	}
	name, arguments := words[0].Text, words[1:]
	call.Add(l.node(model.Name, name, call.Start, call.Start).With(model.Builtin).As(model.Callee)).Add(arguments...)
	switch negated := call.Text == "!"; {
	case lang.Among(scriptChores, name):
	case !lang.Among(scriptChecks, name):
		call.Claim = &model.Claim{Form: model.Tentative}
		call.Add(&model.Node{Claim: &model.Claim{Form: model.Escapes}, Line: l.number, EndLine: l.number})
	case negated && lang.Among("stdout stderr grep", name) && len(arguments) > 0:
		arguments[0].Facts = []model.Fact{model.Pattern}
		operands := []*model.Node{call.Kid(model.Callee), arguments[0]}
		call.Claim = &model.Claim{Form: model.Asserts, Relation: model.Contains, Negated: true, Operands: operands}
	default:
		call.Claim = &model.Claim{Form: model.Asserts, Operands: arguments}
	}
	return call
}

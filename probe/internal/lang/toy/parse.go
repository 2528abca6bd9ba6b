package toy

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var wordPattern = regexp.MustCompile(`\S+`)

// parse returns the outline of a file. Lines that start with # are comments.
func parse(tree lang.Tree, path string) *model.File {
	data, _ := tree.ReadFile(path)
	return parseText(path, data)
}

// runnable holds the files that runs have read, by path and content. A simulation runs each many thousand times.
var runnable lang.Memo[[2]string, *model.File]

// parseToRun is parse for a caller that changes nothing.
func parseToRun(tree lang.Tree, path string) *model.File {
	data, _ := tree.ReadFile(path)
	return runnable.Value([2]string{path, string(data)}, func() *model.File { return parseText(path, data) })
}

func parseText(path string, data []byte) *model.File {
	root := &model.Node{Kind: model.Block, Facts: []model.Fact{model.Scope}, End: len(data)}
	var test *model.Node
	offset := 0
	for i, line := range strings.SplitAfter(string(data), "\n") {
		n, words := wordsOf(line, offset, i+1)
		offset += len(line)
		switch {
		case len(words) == 0 || words[0].Text == "#":
		case words[0].Text == "test":
			n.Kind, n.Text = model.Function, words[1].Text
			n.Facts = []model.Fact{model.IsTest, model.Scope}
			n.Kids = []*model.Node{{Kind: model.Block, Role: model.Body, Start: n.End, End: len(data)}}
			test = n
			root.Kids = append(root.Kids, n)
		case test == nil:
			n.Kind, n.Text = model.Assign, "="
			words[0].Role, words[2].Role = model.Target, model.Value
			words[0].Facts = []model.Fact{model.Declares}
			n.Kids = []*model.Node{words[0], words[2]}
			root.Kids = append(root.Kids, n)
		default:
			test.End, test.EndLine = n.End, n.Line
			test.Kids[0].Kids = append(test.Kids[0].Kids, statement(n, words))
		}
	}
	file := &model.File{Path: path, Data: data, Root: root}
	lang.Link(file)
	return file
}

// wordsOf returns a node for a whole line, and a name or a number for each of its words.
func wordsOf(line string, offset, number int) (whole *model.Node, words []*model.Node) {
	span := func(start, end int) *model.Node {
		return &model.Node{Start: offset + start, End: offset + end, Line: number, EndLine: number}
	}
	for _, at := range wordPattern.FindAllStringIndex(line, -1) {
		word := span(at[0], at[1])
		word.Kind, word.Text = model.Name, line[at[0]:at[1]]
		if _, err := strconv.Atoi(word.Text); err == nil {
			word.Kind, word.Facts = model.Literal, []model.Fact{model.Number}
		}
		words = append(words, word)
	}
	return span(0, len(strings.TrimSpace(line))), words
}

// statement makes a line of a test into a skip or a check. Every name in a check is the guarded code's.
func statement(n *model.Node, words []*model.Node) *model.Node {
	if len(words) == 1 {
		n.Kind = model.Return
		return n
	}
	comparison := *n
	comparison.Kind, comparison.Text = model.Operator, words[1].Text
	comparison.Kids = []*model.Node{words[0], words[2]}
	for _, operand := range comparison.Kids {
		if operand.Kind == model.Name {
			operand.Home = "any.code"
		}
	}
	n.Kids = []*model.Node{&comparison}
	n.Claim = &model.Claim{Form: model.Asserts, Relation: model.True, Operands: n.Kids}
	return n
}

// definitions returns the number of each name that a tree's code has.
func definitions(tree lang.Tree) map[string]*model.Node {
	numbers := map[string]*model.Node{}
	for _, file := range tree.Paths() {
		if path.Ext(file) != ".code" {
			continue
		}
		for _, assignment := range parseToRun(tree, file).Root.Kids {
			numbers[assignment.Kids[0].Text] = assignment.Kids[1]
		}
	}
	return numbers
}

func number(literal *model.Node) int {
	value, _ := strconv.Atoi(literal.Text)
	return value
}

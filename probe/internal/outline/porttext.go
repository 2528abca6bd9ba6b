package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// learnTakers finds the call in which a test's old form tripped over a name that it gives only as a text.
func (p porter) learnTakers(old []*model.Node, pairing Pairing) {
	for _, text := range collect(old, isTextArgument) {
		call, at := text.Parent, pairing.At
		statement := call.Statement()
		if statement == nil || p.gone.isDeclared(call) || !slices.Contains(pairing.Missed, text.Text) {
			continue
		}
		isThere := at.File == "" || at.File == call.File.Path && statement.Line <= at.Line && at.Line <= statement.EndLine
		namesIt := func(n *model.Node) bool { return isNaming(n) && n.Text == text.Text }
		if isThere && !statement.Holds(namesIt) {
			p.takers[call.Called()] = true
		}
	}
}

// isTextArgument reports a text that is handed to a function which is no check.
func isTextArgument(n *model.Node) bool {
	return isText(n) && n.Role == model.Value && n.Parent.Has(model.Call) && n.Parent.Claim == nil
}

// namesInText reports a text that stands for a renamed name, where the file's new form spells only the new name. Any
// other text is an input or an expectation, and stays.
func (p porter) namesInText(n *model.Node, now *model.File) bool {
	renamed := p.renamed[n.Text]
	if renamed == "" || !isTextArgument(n) || !p.takers[n.Parent.Called()] && !namesMember(n) {
		return false
	}
	_, spelled := mentions(now.Root)
	return slices.Contains(spelled, renamed) && !slices.Contains(spelled, n.Text)
}

// namesMember reports the text in a library's call such as stub(module, "name"). A file that does not load never trips
// over it.
func namesMember(text *model.Node) bool {
	given := text.Parent.All(model.Value)
	return slices.Index(given, text) == 1 && isOfProject(given[0]) && !isOfProject(text.Parent.Root())
}

// isDeclared reports a test's call of something that the project declares. A text that it gets is an input.
func (l Lack) isDeclared(call *model.Node) bool {
	if isOfProject(call.Kid(model.Callee)) {
		return true
	}
	for key := range l.has.declared(l.files) {
		if key.name == call.Called() {
			return true
		}
	}
	return false
}

func isOfProject(name *model.Node) bool {
	return name.Has(model.Name) && importOf(name.Symbol) != nil && importOf(name.Symbol).Home != ""
}

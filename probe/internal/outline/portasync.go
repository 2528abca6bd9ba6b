package outline

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var (
	functionStart = regexp.MustCompile(`(?m)^([ \t]*)def\b`)
	asyncMark     = regexp.MustCompile(`@[\w.]*(async|anyio|trio)\w*`)
)

// makeAsync lets a function await, and gives it the mark by which its edited form has the runner wait for it.
func (e *editor) makeAsync(function, edited *model.Node) {
	head := headOf(function)
	if asyncWord.MatchString(head) {
		return
	}
	at, text := function.Start, "async "
	if match := functionStart.FindStringSubmatchIndex(head); match != nil {
		at += match[3]
		indent := string(e.Data[bytes.LastIndexByte(e.Data[:at], '\n')+1 : at])
		if edited != nil && asyncMark.MatchString(headOf(edited)) {
			text = asyncMark.FindString(headOf(edited)) + "\n" + indent + text
		}
	}
	e.replace(at, at, text)
}

// rejections has the checks that a function throws, each with what checks that its promise is rejected.
var rejections = map[string]string{"toThrow": "rejects.toThrow", "toThrowError": "rejects.toThrowError", "throws": "rejects"}

// throwCheckOf returns such a check of the function that holds a call, or nil.
func throwCheckOf(call *model.Node) *model.Node {
	function := call.Around(model.Function)
	if function == nil {
		return nil
	}
	for outer := range function.Parent.Upward() {
		if outer.Kind != model.Call && outer.Kind != model.Member {
			return nil
		}
		if outer.Claim != nil && outer.Claim.Relation == model.Throws && !outer.Claim.Negated && canAwait(outer) {
			return outer
		}
	}
	return nil
}

// canAwait reports a check that has a form for promises, and stands where the runner would wait for that.
func canAwait(check *model.Node) bool {
	function, root := check.Around(model.Function), check.Root()
	if function == nil || !function.Parent.Is(model.IsTest) || !check.Kid(model.Callee).Has(model.Member) {
		return false
	}
	for outer := range check.Upward() {
		if outer.Kind == model.Loop && !strings.HasPrefix(textOf(outer), "for") {
			return false // Its body may be a callback.
		}
	}
	if check.Called() == "throws" { // Only node's has one.
		return root != nil && importOf(root.Symbol) != nil && strings.Contains(importOf(root.Symbol).Module, "assert")
	}
	return rejections[check.Called()] != ""
}

// awaitRejection has such a check, if any, wait for a rejection.
func (e *editor) awaitRejection(check *model.Node) {
	if check == nil {
		return
	}
	end := check.Kid(model.Callee).End
	e.replace(check.Start, check.Start, "await ")
	e.replace(end-len(check.Called()), end, rejections[check.Called()])
	e.makeAsync(check.Around(model.Function), nil)
}

// learnAwaitedMocks finds the mocks of an old test that its new form makes with the class for awaited calls.
func (p porter) learnAwaitedMocks(old, now []*model.Node) {
	isMock := func(n *model.Node) bool { return mockClass.MatchString(n.Called()) }
	before, after := collect(old, isMock), collect(now, isMock)
	if len(before) != len(after) {
		return
	}
	for i, call := range before {
		if callee := after[i].Kid(model.Callee); callee.Text == awaitedMock && call.Called() != awaitedMock {
			c := callPorter{portedCall: portedCall{model: after[i]}, spliced: map[*model.Node]string{}}
			class, _ := c.spell(callee)
			c.text = class + string(call.File.Data[call.Kid(model.Callee).End:call.End])
			p.calls[call] = c.portedCall
		}
	}
}

const awaitedMock = "AsyncMock"

var mockClass = regexp.MustCompile(`^(Magic|Async)?Mock$`)

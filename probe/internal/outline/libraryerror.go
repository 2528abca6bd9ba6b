package outline

import "github.com/guardprobe/guardprobe/probe/internal/model"

// libraryCall returns the call of a library's function or method of which a check asks only that it gave no error, or
// nil. Unlike set-up, that call may run the guarded code, through what it is given.
func libraryCall(check *model.Check) *model.Node {
	must := check.Must
	for must.Has(model.Operator) && must.Text == "!" {
		must = must.Kids[0]
	}
	if !check.OnError || !must.Has(model.Operator) || len(must.Kids) != 2 || !must.Kids[0].Is(model.Error) {
		return nil
	}
	if call := latest(must.Kids[0]); call.Has(model.Call) && call.Kid(model.Callee).Is(model.Outside) {
		return call
	}
	return nil
}

// checksStub reports such a check in a callback, of a method of something that the callback was given. A stub that
// writes an answer has one, whether or not it is meant to run.
func checksStub(check *model.Check) bool {
	callback := check.Node.Around(model.Function)
	isParameter := func(n *model.Node) bool {
		return n.Kind == model.Name && n.Symbol != nil && n.Symbol.Writes[0].Parent == callback
	}
	call := libraryCall(check)
	return call != nil && callback != nil && !callback.Is(model.IsTest) && call.Kid(model.Callee).Holds(isParameter)
}

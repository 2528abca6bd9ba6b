package outline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A signature is how a guarded function asks to be called.
type signature struct {
	head       string // Its text up to its body, without spaces.
	parameters []string
	defaults   map[string]string // Of the optional parameters. One that is no plain value is "".
	isAsync    bool
	isMethod   bool // Its first parameter is the object, which is no argument.

	hasNamesakes bool // It stands for several functions of one name.
}

var (
	asyncWord = regexp.MustCompile(`\basync\b`)
	optional  = regexp.MustCompile(`[^(,=]+=[^,)>]+|[*/,]`)

	literalDefault = regexp.MustCompile(`^[^=(\[{]*=\s*("[^"\\]*"|'[^'\\]*'|-?[\d.]+|true|false|True|False)\s*[,)]`)
)

// required returns the head without the parameters that a caller may leave out.
func (s signature) required() string { return optional.ReplaceAllString(s.head, "") }

// signatures returns those of the functions in a lack's files, by the names that callers use.
func (l Lack) signatures() map[string]signature {
	all := map[string]signature{}
	for _, file := range l.files {
		for _, function := range collect([]*model.Node{l.has.File(file).Root}, isOuterFunction) {
			name := calledAs(function)
			s := all[name]
			s.head += strings.Join(strings.Fields(headOf(function)), "")
			s.isAsync = s.isAsync || asyncWord.MatchString(headOf(function))
			s.isMethod = s.isMethod || function.Around(model.Class) != nil && !strings.Contains(s.head, "@staticmethod")
			s.parameters = append(s.parameters, texts(function.All(model.Target))...)
			_, s.hasNamesakes = all[name]
			s.defaults = nil
			if !s.hasNamesakes {
				s.defaults = defaultsOf(function)
			}
			all[name] = s
		}
	}
	for _, file := range l.files {
		for _, class := range collect([]*model.Node{l.has.File(file).Root}, isClass) {
			if _, hasConstructor := all[class.Text]; !hasConstructor {
				all[class.Text] = signature{head: "()"}
			}
		}
	}
	return all
}

// defaultsOf returns the defaults of a function's parameters. A nil is no value: it asks the function to find one.
func defaultsOf(function *model.Node) map[string]string {
	defaults, data := map[string]string{}, function.File.Data
	parameters := slices.SortedFunc(slices.Values(function.All(model.Target)), func(a, b *model.Node) int {
		return cmp.Compare(a.Start, b.Start)
	})
	for i, parameter := range parameters {
		end := function.Kid(model.Body).Start
		if i+1 < len(parameters) {
			end = parameters[i+1].Start
		}
		spelled := string(data[parameter.Start:max(parameter.Start, end)])
		if match := literalDefault.FindStringSubmatch(spelled); match != nil {
			defaults[parameter.Text] = match[1]
		} else if strings.ContainsAny(strings.ReplaceAll(spelled, "=>", ""), "=?") {
			defaults[parameter.Text] = ""
		}
	}
	return defaults
}

func isClass(n *model.Node) bool { return n.Kind == model.Class && n.Text != "" }

func isOuterFunction(n *model.Node) bool {
	return n.Kind == model.Function && n.Around(model.Function) == nil && n.Kid(model.Body) != nil
}

func headOf(function *model.Node) string {
	return string(function.File.Data[function.Start:max(function.Start, function.Kid(model.Body).Start)])
}

// calledAs returns the last name in a call of a function: its own, its variable's, or for a constructor its class's.
func calledAs(function *model.Node) string {
	name := function.Text[strings.LastIndexByte(function.Text, '.')+1:]
	switch class := function.Around(model.Class); {
	case class != nil && (name == "__init__" || name == "constructor"):
		return class.Text
	case name == "" && function.Parent.Has(model.Assign) && function.Parent.Kid(model.Target) != nil:
		return function.Parent.Kid(model.Target).Text
	case name == "":
		return function.Parent.Text
	}
	return name
}

// CallsResigned reports whether a test of the base calls a function whose signature the change edits. With
// onlyRequired, an edit to the parameters that a caller may leave out does not count: the old call is still right.
func (d Diff) CallsResigned(old model.Test, gone, added Lack, onlyRequired bool) bool {
	return d.hasCall(old, gone, added, func(call *model.Node, was, is signature) bool {
		return was.required() != is.required() || was.head != is.head && (!onlyRequired || losesPlace(call, was, is))
	})
}

// losesPlace reports whether a call fills a parameter whose place is taken by a pattern or by another old one.
func losesPlace(call *model.Node, was, is signature) bool {
	inputs := was.inputsOf(call)
	for i, name := range was.parameters[:min(len(was.parameters), len(is.parameters))] {
		if input := inputs[strings.ToLower(name)]; input == nil || input.Parent != call {
			continue
		}
		if heir := is.parameters[i]; heir != name && (heir == "" || slices.Contains(was.parameters, heir)) {
			return true
		}
	}
	return false
}

// PassesAskew reports whether a test of the base has an argument whose parameter the change moves to another place.
// Where nothing compiles the test, it may pass all the same, and then says nothing of what it was written for. A test
// that gains or loses such calls does not count, since nothing tells which has become of which.
func (d Diff) PassesAskew(pairing Pairing, gone, added Lack) bool {
	return d.hasCall(pairing.Old, gone, added, func(call *model.Node, was, is signature) bool {
		isAlike := func(n *model.Node) bool { return n.Called() == call.Called() }
		before, after := d.Base.closure(pairing.Old).all(), d.Now.closure(pairing.Now).all()
		if was.head == is.head || len(collect(before, isAlike)) != len(collect(after, isAlike)) {
			return false
		}
		filled := len(slices.DeleteFunc(call.All(model.Value), func(n *model.Node) bool { return n.Has(model.Pair) }))
		if was.isMethod {
			filled++
		}
		return slices.ContainsFunc(was.parameters[:min(filled, len(was.parameters))], func(name string) bool {
			place := slices.Index(is.parameters, name)
			return name != "" && place >= 0 && place != slices.Index(was.parameters, name)
		})
	})
}

// hasCall reports whether a test of the base has a call that fits, of a function which both sides have.
func (d Diff) hasCall(old model.Test, gone, added Lack, fits func(call *model.Node, was, is signature) bool) bool {
	before, after := gone.signatures(), added.signatures()
	return len(collect(d.Base.closure(old).all(), func(n *model.Node) bool {
		was, existed := before[n.Called()]
		is, exists := after[n.Called()]
		return n.Called() != "" && existed && exists && fits(n, was, is)
	})) > 0
}

// keepsParameters reports whether a function still has all that it had, so that each old argument has a place.
func keepsParameters(was, is signature) bool {
	return !slices.ContainsFunc(was.parameters, func(name string) bool { return !slices.Contains(is.parameters, name) })
}

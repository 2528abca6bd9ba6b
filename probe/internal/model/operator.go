package model

import "slices"

// An Operation is one way to break code, in any language.
type Operation struct {
	Name    string
	Class   OperationClass
	Aliases []string // The names under which some languages' reports have it.
	Does    string
}

// An OperationClass says how wrong an operation makes a result.
type OperationClass string

// The classes.
const (
	Gross     OperationClass = "gross"     // There is no result at all, or an error in its place.
	Plausible OperationClass = "plausible" // The result may have the right type and size.
	Planted   OperationClass = "planted"   // It holds what a test forbids.
)

// The operations that the core treats in a way of their own.
const (
	Gut                 = "gut"
	ReturnChanged       = "return-changed"
	ArgumentOverwritten = "argument-overwritten"
	ValueChanged        = "value-changed"
	ConstantChanged     = "constant-changed"
	FieldsChanged       = "fields-changed"
	MethodStubbed       = "method-stubbed"
	ErrorForced         = "error-forced"
	ErrorSwallowed      = "error-swallowed"
	ConditionNegated    = "condition-negated"
	ConditionFixed      = "condition-fixed"
	LogicSwapped        = "logic-swapped"
	BoundaryMoved       = "boundary-moved"
	StatementDropped    = "statement-dropped"
	TextChanged         = "text-changed"
	TextPlanted         = "text-planted"
	LineDropped         = "line-dropped"
	FileEmptied         = "file-emptied"
	FileRemoved         = "file-removed"
)

// NaNReturned is the kind of defect that makes a result not a number. It is for the tests that ask about that.
const NaNReturned = "nan-returned"

// DecoratorDropped is the kind of defect that takes a decorator from a declaration.
const DecoratorDropped = "decorator-dropped"

// Operations is the catalogue.
var Operations = []Operation{
	{Gut, Gross, []string{"body-gutted"}, "A function returns at once, with zero values"},
	{ErrorForced, Gross, nil, "A function gives an error"},
	{MethodStubbed, Gross, nil, "A method that the test calls on a declared object, such as a schema, does nothing"},
	{"panic", Gross, nil, "A function panics"},
	{FileEmptied, Gross, nil, "A file that the test reads is empty"},
	{FileRemoved, Gross, nil, "A file that the test names or lists is gone"},
	{ReturnChanged, Plausible, []string{"argument-returned", NaNReturned}, "A result is near, far, zero or not zero"},
	{ValueChanged, Plausible, []string{"value-added"}, "A value, or one of its elements, is wrong"},
	{FieldsChanged, Plausible, nil, "Fields of a result or a receiver are wrong"},
	{ConstantChanged, Plausible, nil, "A constant is another"},
	{ConditionNegated, Plausible, []string{"operator-dropped"}, "A condition is negated"},
	{ConditionFixed, Plausible, []string{"condition-forced"}, "A condition is always true, or always false"},
	{LogicSwapped, Plausible, nil, "And becomes or, and the reverse"},
	{BoundaryMoved, Plausible, []string{"loop-shortened"}, "`<` becomes `<=`, or an index or a loop moves by one"},
	{"arithmetic-swapped", Plausible, nil, "`+` becomes `-`, and the like"},
	{ErrorSwallowed, Plausible, nil, "An error is not passed on"},
	{"error-replaced", Plausible, nil, "An error is of another class"},
	{"error-escapes", Plausible, nil, "A handled error is passed on"},
	{StatementDropped, Plausible, []string{"element-dropped"}, "A statement or a JSX element is left out"},
	{"declaration-changed", Plausible, []string{DecoratorDropped, "base-changed"}, "A decorator, base or type is lost"},
	{"call-added", Plausible, []string{"call-repeated", "callback-called"}, "A function is called once more"},
	{"call-unwrapped", Plausible, []string{"call-skipped"}, "A call gives way to its argument: no copy, no escaping"},
	{ArgumentOverwritten, Plausible, nil, "An argument, or the caller's data in it, is changed"},
	{"order-reversed", Plausible, nil, "Arguments, results, text or elements are reversed"},
	{TextChanged, Plausible, nil, "A word of a file that the test reads is another"},
	{LineDropped, Plausible, nil, "A line of a file that the test reads is left out"},
	{TextPlanted, Planted, nil, "A file that the test reads has a text that the test spells out"},
}

// OperationOf returns the entry for a kind of generated defect. It is zero for any other kind.
func OperationOf(kind string) Operation {
	for _, operation := range Operations {
		if operation.Name == kind || slices.Contains(operation.Aliases, kind) {
			return operation
		}
	}
	return Operation{}
}

// Tampers reports whether the operation changes a value in passing, and not how the code works it out.
func (o Operation) Tampers() bool {
	return o.Name == ReturnChanged || o.Name == ValueChanged || o.Name == ArgumentOverwritten
}

// ChangesLogic reports whether the operation makes a mistake in what the code does, and not in one of its values.
func (o Operation) ChangesLogic() bool {
	return !o.Tampers() && o.Name != ConstantChanged && o.Name != FieldsChanged
}

// EditsData reports whether the operation is for a file that a test reads, and not for code that it runs.
func (o Operation) EditsData() bool {
	return slices.Contains([]string{TextChanged, TextPlanted, LineDropped, FileEmptied, FileRemoved}, o.Name)
}

// ChangesCondition reports whether the operation can send the code down another branch.
func (o Operation) ChangesCondition() bool {
	return slices.Contains([]string{ConditionNegated, ConditionFixed, LogicSwapped, BoundaryMoved}, o.Name)
}

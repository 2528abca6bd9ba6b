package mutate

import "slices"

// Types is a set of the kinds of value that a site has had.
type Types uint16

// The kinds of value.
const (
	Number Types = 1 << iota
	String
	Boolean
	Nullish
	Array
	Object // Of no other kind here.
	Function
	Promise
	BigInt
	RegExp
	Date
	Map
	Set
	Error
	Bytes // A typed array.

	anyType Types = 0
	present       = ^Nullish
)

// literals have their type whether or not a run has shown it.
var literals = map[string]Types{
	"NumericLiteral": Number, "StringLiteral": String, "TemplateLiteral": String, "BooleanLiteral": Boolean,
	"BigIntLiteral": BigInt, "RegExpLiteral": RegExp, "NullLiteral": Nullish,
}

// A form is the part that a site plays.
type form string

const (
	formEntry     form = "entry"     // Before a function's first statement.
	formParameter form = "parameter" // The same, for one of its parameters.
	formStatement form = "statement"
	formThrow     form = "throw"
	formCondition form = "condition"
	formOperator  form = "operator"
	formWrapper   form = "wrapper" // A call or a copy, whose code is what it is made from.
	formElement   form = "element" // A JSX element among its parent's children.
	formDecorator form = "decorator"
	formReturn    form = "return"
	formConstant  form = "constant"
	formValue     form = "value"
)

// Placeholders in a variant's text. A dollar sign is the site's own code.
const (
	someText   = "\x00T" // The payload as a string literal, or "x".
	someNumber = "\x00N" // The payload, or 0.
	random     = "Math.random()"
)

// A variant is other text for a site. Those of rank 5 and up seldom show a gap in the tests, and serve to make
// assertions fire.
type variant struct {
	kind  string
	rank  int
	types Types
	text  string
}

// changes are the ways to spoil a value. Their ranks add to that of the site's form, and an empty kind is the form's.
var changes = []variant{
	{"", 0, Number, "$ + 1"},
	{"", 0, BigInt, "$ + 1n"},
	{"", 0, String, "$ + " + someText},
	{"", 0, Boolean, "!$"},
	{"", 0, Array, "$.slice(1)"},
	{"", 0, RegExp, "/(?!)/"},
	{"", 0, Date, "new Date(+$ + 864e5)"},
	{"", 0, Map, "new Map()"},
	{"", 0, Set, "new Set()"},
	{"", 0, Error, "new Error(" + someText + ")"},
	{"", 0, Bytes, "$.map((b) => ~b)"},
	{"", 0, Function, "() => {}"},
	{"", 1, Object, "{}"},
	{"", 1, Promise, "$.then(() => {})"},
	{"", 1, Nullish, someText},
	{"", 4, Array, "[...$, " + someText + "]"},
	{"", 4, Object, "{ ...$, [" + someText + "]: " + someText + " }"},
	{"", 4, Set, "new Set([...$, " + someText + "])"},
	{"", 4, Map, "new Map([...$, [" + someText + ", 1]])"},
	{"", 4, String, `""`},
	{"", 4, Number, someNumber},
	{"", 4, RegExp, "/(?:)/"},
	{"", 4, Array, "[]"},
	{"", 5, String, someText},
	{"", 5, String, someText + " + $"},
	{"", 5, Number, "1e15"},
	{"", 5, Number, "-1e15"},
	{"", 5, Boolean, "true"},
	{"", 5, Boolean, "false"},
	{"", 5, present, "undefined"},
	{"order-reversed", 5, Array, "[...$].reverse()"},
	{"", 6, Date, "new Date(0)"},
	{"", 6, String, "$.repeat(99)"},
	{"", 6, Array, "$.flatMap((x) => [x, x])"},
	{"", 6, Array, "[...$, " + someNumber + "]"},
	{"", 6, Nullish, "{}"},
	{"", 7, Number, "NaN"},
	{"", 7, anyType, "null"},
	{"", 7, Number | String, "$ + " + random},
	{"", 7, Array, "[...$, " + random + "]"},
	{"", 7, Object, "{ ...$, x: " + random + " }"},
}

const lastRank = 8

// spoiling returns the changes for one form.
func spoiling(kind string, rank int, more ...variant) []variant {
	variants := slices.Clone(changes)
	for i, v := range variants {
		if variants[i].rank = min(rank+v.rank, lastRank); v.kind == "" {
			variants[i].kind = kind
		}
	}
	return append(variants, more...)
}

var (
	byForm = map[form][]variant{
		formEntry: {{"gut", 0, anyType, "return;"}, {"error-forced", 5, anyType, "throw new Error(" + someText + ");"}},
		formParameter: {
			{"argument-overwritten", 7, Array, "$.push($[0]);"},
			{"argument-overwritten", 7, Object, "Object.keys($).forEach((k) => delete $[k]);"},
			{"argument-overwritten", 8, Object | Function, "$[" + someText + "] = 1;"},
			{"argument-overwritten", 8, Object, "Object.values($).forEach((v) => v?.push?.(v[0]));"},
			{"argument-overwritten", 7, Map | Set, "$.clear();"},
			{"argument-overwritten", 7, Date, "$.setTime(0);"},
			{"argument-overwritten", 7, Bytes, "$.fill(1);"},
			{"callback-called", 7, Function, "$();"},
		},
		formStatement: {{"statement-dropped", 2, anyType, ";"}},
		formThrow:     {{"error-swallowed", 2, anyType, ";"}},
		formWrapper:   {{"call-unwrapped", 4, anyType, "$"}},
		formElement:   {{"element-dropped", 2, anyType, "null"}},
		formDecorator: {{"decorator-dropped", 5, anyType, ""}},
		formCondition: {
			{"condition-negated", 1, anyType, "!$"},
			{"condition-fixed", 3, anyType, "true"},
			{"condition-fixed", 3, anyType, "false"},
		},
		formReturn:   spoiling("return-changed", 1),
		formConstant: spoiling("constant-changed", 4),
		formValue:    spoiling("value-changed", 5),
	}

	// An arrow function with no block has no entry, so its result takes the entry's defects.
	ofBody = spoiling("return-changed", 1,
		variant{"gut", 2, anyType, "void 0"},
		variant{"error-forced", 5, anyType, "(() => { throw new Error(" + someText + "); })()"})

	// A library may make a declared object, such as a schema, and then no code of the project runs in its methods. The
	// payload names one. Its result and each field of that are false as a condition, or else true. Each call gives the
	// same result, or a comparison of two calls would notice.
	ofDeclared = spoiling("value-changed", 5, stub("() => 0"), stub("((r) => () => r)(new Proxy({}, { get: () => 1 }))"))

	// An operator gives way only to one that binds as tightly.
	swaps = map[string]variant{
		"+": {"arithmetic-swapped", 3, Number | BigInt, "-"}, "-": {"arithmetic-swapped", 3, anyType, "+"},
		"*": {"arithmetic-swapped", 3, anyType, "/"}, "/": {"arithmetic-swapped", 3, anyType, "*"},
		"%": {"arithmetic-swapped", 3, anyType, "*"}, "<<": {"arithmetic-swapped", 3, anyType, ">>"},
		">>": {"arithmetic-swapped", 3, anyType, "<<"}, ">>>": {"arithmetic-swapped", 3, anyType, "<<"},
		"<": {"boundary-moved", 3, anyType, "<="}, "<=": {"boundary-moved", 3, anyType, "<"},
		">": {"boundary-moved", 3, anyType, ">="}, ">=": {"boundary-moved", 3, anyType, ">"},
		"==": {"condition-negated", 3, anyType, "!="}, "!=": {"condition-negated", 3, anyType, "=="},
		"===": {"condition-negated", 3, anyType, "!=="}, "!==": {"condition-negated", 3, anyType, "==="},
	}
)

func stub(method string) variant {
	return variant{"method-stubbed", 6, Object, "Object.create($, { [" + someText + "]: { value: " + method + " } })"}
}

func variantsOf(p place) []variant {
	switch {
	case p.Form == formOperator:
		return []variant{swaps[p.Code]}
	case p.Body:
		return ofBody
	case p.Declared:
		return ofDeclared
	}
	return byForm[p.Form]
}

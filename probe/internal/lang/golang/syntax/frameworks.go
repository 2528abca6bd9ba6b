package syntax

import (
	"go/types"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A function or a method is named by its package's import path and its own name.
const (
	cmpDiff  = "github.com/google/go-cmp/cmp.Diff"
	suiteRun = "github.com/stretchr/testify/suite.Run"

	quicktest = "github.com/frankban/quicktest"

	mockCalled    = "github.com/stretchr/testify/mock.Called"
	mockNotCalled = "github.com/stretchr/testify/mock.AssertNotCalled"
)

var (
	failMethods   = strings.Fields("Error Errorf Fatal Fatalf Fail FailNow")
	raisers       = strings.Fields("panic os.Exit log.Fatal log.Fatalf log.Fatalln log.Panic log.Panicf log.Panicln")
	errorBuilders = strings.Fields("errors.New fmt.Errorf")
	formatters    = strings.Fields("errors.New fmt.Errorf fmt.Sprint fmt.Sprintf fmt.Sprintln")
	printers      = strings.Fields(`testing.Log testing.Logf fmt.Print fmt.Printf fmt.Println
		log.Print log.Printf log.Println print println gopkg.in/check.v1.Log gopkg.in/check.v1.Logf`)

	// harmless are the calls that take a test and do not judge it.
	harmless = strings.Fields("github.com/stretchr/testify/suite.SetT testing/synctest.Test " + quicktest + ".New")

	// operators are the functions that compare two values as an operator does. The project's own are not among them,
	// since a test may well check those. Nor is errors.Is, which fails for an error that cannot be compared.
	operators = map[string]string{
		"reflect.DeepEqual": "==", "bytes.Equal": "==", "slices.Equal": "==", "maps.Equal": "==",
		"strings.EqualFold": "==", "github.com/google/go-cmp/cmp.Equal": "==", cmpDiff: "!=",
		"strings.Contains": "in", "strings.HasPrefix": "in", "strings.HasSuffix": "in", "bytes.Contains": "in",
	}

	// libraries are the packages whose functions and methods assert, but for those in notAssertions.
	libraries = strings.Fields(`github.com/stretchr/testify/assert github.com/stretchr/testify/require
		github.com/go-openapi/testify/v2/assert github.com/go-openapi/testify/v2/require
		gotest.tools/assert gotest.tools/v3/assert github.com/matryer/is github.com/alecthomas/assert/v2`)
	notAssertions = strings.Fields(`New NewRelaxed Helper ObjectsAreEqual ObjectsAreEqualValues
		ObjectsExportedFieldsAreEqual CallerInfo HTTPBody Compare`)

	// matchers say what the assertions of those libraries demand.
	matchers = lang.Matchers{
		model.Equal:          "Equal EqualValues Exactly DeepEqual ElementsMatch JSONEq YAMLEq InDelta",
		"!" + model.Equal:    "NotEqual NotEqualValues",
		model.Same:           "Same",
		"!" + model.Same:     "NotSame",
		model.AtLeast:        "GreaterOrEqual",
		model.Above:          "Greater",
		model.Filled:         "NotEmpty NotZero Positive",
		"!" + model.Filled:   "Empty Zero",
		model.Contains:       "Contains Subset",
		"!" + model.Contains: "NotContains NotSubset NotRegexp",
		model.True:           "True Assert Check",
		"!" + model.True:     "False",
		model.IsNil:          "Nil NoError NilError NoErr",
		"!" + model.IsNil:    "NotNil Error",
		model.Throws:         "Panics PanicsWithValue PanicsWithError",
		"!" + model.Throws:   "NotPanics",
	}

	// assertPrefixes start the asserting names of packages that do other things too.
	assertPrefixes = map[string]string{
		"github.com/stretchr/testify/mock": "Assert",
		"gotest.tools/v3/golden":           "Assert",
		"gotest.tools/golden":              "Assert",
		quicktest:                          "Assert Check",
		"github.com/go-quicktest/qt":       "Assert Check",
	}
)

func isTestTool(importPath string) bool {
	return source.IsFramework(importPath) || slices.Contains(libraries, importPath) ||
		strings.HasPrefix(importPath, "github.com/google/go-cmp/")
}

func qualifiedName(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	return object.Pkg().Path() + "." + object.Name()
}

// looksOnlyAtArguments reports what a test may use without pinning its behaviour. The functions of package testing
// are not among that: they look at the process.
func looksOnlyAtArguments(object types.Object) bool {
	name, pkg := qualifiedName(object), object.Pkg()
	if slices.Contains(formatters, name) || slices.Contains(printers, name) || slices.Contains(raisers, name) {
		return true
	}
	return pkg != nil && isTestTool(pkg.Path()) && (pkg.Path() != "testing" || object.Parent() == nil)
}

// isTest reports whether a value can fail a test: it has testing's ways to do so, as no logger has.
func isTest(t types.Type) bool {
	if t == nil || t.Underlying() == types.Typ[types.Invalid] {
		return false
	}
	has := func(name string) bool {
		method, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		return method != nil
	}
	if has("FailNow") || has("Fail") && has("Errorf") {
		return true
	}
	return (has("Errorf") || has("Fatalf")) && (has("Helper") || types.IsInterface(t) && !has("Infof") && !has("Printf"))
}

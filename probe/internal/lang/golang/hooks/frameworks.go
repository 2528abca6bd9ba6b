package hooks

import (
	"embed"
	"fmt"
	"regexp"
)

//go:embed shims
var shims embed.FS

// A Framework is a library that tells package testing too little, and the calls that make it tell the rest.
type Framework struct {
	Package string // Its import path.
	Specs   bool   // It runs tests of its own within one of package testing, so every run needs the calls.

	files map[string]patch // By their paths from the package's folder.
}

// A patch changes one file. In it, package testing has the name _gp.
type patch struct {
	lines map[string]string // Each pattern must match once. In what takes its place, $0 is the match.
	shim  string            // The file in shims whose code is added at the end, if any.
}

const objects = `$1; if _gp.GuardprobeObjects(); _gp.GuardprobeSpares() { return }$2`

// Frameworks are all that get calls.
//
// They were tried on Ginkgo 1.16.5, 2.22.0 and 2.37.0, gocheck of 2019-09-02 and 2020-11-30, go.uber.org/mock 0.5.0,
// github.com/golang/mock 1.6.0, and testscript 1.14.1 and 1.16.0. With a version that is laid out in another way, the
// tests of Ginkgo and gocheck are not found, and those of gomock and testscript are proven without naming the check.
var Frameworks = []Framework{
	{Package: "github.com/onsi/ginkgo/v2", Specs: true, files: map[string]patch{
		"core_dsl.go": {lines: map[string]string{`(global\.Failer\.Fail\(message, cl\))(\s+panic\()`: objects}},
		"internal/suite.go": {lines: map[string]string{
			`specs, hasProgrammaticFocus := ApplyFocusToSpecs\(.*\)`: `$0; specs = guardprobeChosen(specs)`,
			`func \(suite \*Suite\) runNode\(node Node, .*\{`: `$0 if node.NodeType.Is(types.NodeTypeIt) ` +
				`{ _gp.GuardprobeBody(true); defer _gp.GuardprobeBody(false) };`,
		}},
		"internal/group.go": {shim: "ginkgo", lines: map[string]string{
			`g\.suite\.(reporter\.W|w)illRun\(.*\)`:  `$0; _gp.GuardprobeBegins(guardprobeKeys(spec)...)`,
			`g\.suite\.processCurrentSpecReport\(\)`: `$0; _gp.GuardprobeEnds(guardprobeState(g.suite))`,
		}},
	}},
	{Package: "github.com/onsi/ginkgo", Specs: true, files: map[string]patch{
		"ginkgo_dsl.go": {lines: map[string]string{`(Failer\.Fail\(message, .*\))(\s+panic\()`: objects}},
		"internal/spec/spec.go": {lines: map[string]string{
			`s, f := spec\.subject\.Run\(\)`: `_gp.GuardprobeBody(true); $0; _gp.GuardprobeBody(false)`,
		}},
		"internal/specrunner/spec_runner.go": {shim: "ginkgo1", lines: map[string]string{
			`if skipRemainingSpecs \{`:                   `guardprobeMeets(spec); $0`,
			`func \(runner \*SpecRunner\) runSpec\(.*\{`: `$0 defer guardprobeRuns(spec)();`,
		}},
	}},
	{Package: "gopkg.in/check.v1", Specs: true, files: map[string]patch{
		"check.go": {shim: "gocheck", lines: map[string]string{
			`\*suiteRunner\) run\(\) \*Result \{`:           `$0 runner.tests = guardprobeChosen(runner.tests);`,
			`\*suiteRunner\) reportCallStarted\(c \*C\) \{`: `$0 guardprobeStarted(c);`,
			`\*suiteRunner\) reportCallDone\(c \*C\) \{`:    `$0 defer guardprobeDone(c);`,
		}},
		"helpers.go": {lines: map[string]string{
			`func \(c \*C\) Fail\(\) \{`:                     `$0 guardprobeFails(c);`,
			`c\.Fail\(\)\s+c\.stopNow\(\)`:                   `c.Fail()` + "\n" + stopsUnlessSpared,
			`(internalCheck\("Assert", .*)\s+c\.stopNow\(\)`: `$1` + "\n" + stopsUnlessSpared,
		}},
	}},
	{Package: "github.com/rogpeppe/go-internal/testscript", files: map[string]patch{
		"testscript.go": {lines: map[string]string{
			`cmd := scriptCmds\[args\[0\]\]`:           `$0; _gp.GuardprobeLine(ts.t, ts.lineno, false)`,
			`func \(ts \*TestScript\) Fatalf\(.*\) \{`: `$0 _gp.GuardprobeLine(ts.t, ts.lineno, true);`,
		}},
	}},
	{Package: "go.uber.org/mock/gomock", files: gomock},
	{Package: "github.com/golang/mock/gomock", files: gomock},
}

const stopsUnlessSpared = `if !_gp.GuardprobeSpares() { c.stopNow() }`

var gomock = map[string]patch{
	"controller.go": {shim: "gomock", lines: map[string]string{
		`ctrl\.expectedCalls\.Add\(call\)`:  `$0; _gp.GuardprobeExpects(call)`,
		`ctrl\.T\.Errorf\("missing call`:    `_gp.GuardprobeBlames(call); $0`,
		`ctrl\.T\.Fatalf\("Unexpected call`: `_gp.GuardprobeBlames(guardprobeOnly(ctrl, receiver, method)); $0`,
	}},
}

var packageClause = regexp.MustCompile(`(?m)^package \w+`)

// Patched returns those files of the framework that change, by their paths from its folder. No line moves.
func (f Framework) Patched(read func(file string) ([]byte, error)) (map[string][]byte, error) {
	files := map[string][]byte{}
	for file, p := range f.files {
		data, err := read(file)
		if err != nil {
			return nil, err
		}
		for anchor, line := range p.lines {
			pattern := regexp.MustCompile(anchor)
			if len(pattern.FindAll(data, 2)) != 1 {
				return nil, fmt.Errorf("%s of %s is not laid out as this guardprobe expects", file, f.Package)
			}
			data = pattern.ReplaceAll(data, []byte(line))
		}
		data = packageClause.ReplaceAll(data, []byte(`$0; import _gp "testing"`))
		data = append(data, "\nvar _ = _gp.GuardprobeAt\n"...)
		if p.shim != "" {
			shim, err := shims.ReadFile("shims/" + p.shim + ".go.txt")
			if err != nil {
				return nil, err
			}
			data = append(data, shim...)
		}
		files[file] = data
	}
	return files, nil
}

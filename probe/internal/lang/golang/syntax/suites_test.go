package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/syntax"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

func TestSuitesAreOpenWhereTheSourceMayNotShowEverySpec(t *testing.T) {
	const (
		ginkgo  = `import g "github.com/onsi/ginkgo/v2"; func TestAll(t *testing.T) { g.RunSpecs(t, "") }; `
		spec    = `var _ = g.It("a", func() {}); `
		gocheck = `import . "gopkg.in/check.v1"; func TestAll(t *testing.T) { start(t) }; ` +
			`func start(t *testing.T) { TestingT(t) }; func (s *S) TestA(c *C) {}; `
		script = `import "github.com/rogpeppe/go-internal/testscript"; import "path/filepath"; ` +
			`func TestAll(t *testing.T) { p := testscript.Params{Dir: filepath.Join("testdata", "s")}; `
		assigned = `import s "github.com/rogpeppe/go-internal/testscript"; ` +
			`func TestAll(t *testing.T) { p := usual(); p.Dir = "testdata/s"; `
	)
	for code, want := range map[string]string{
		ginkgo + spec: "TestAll runs [a]",
		ginkgo + `var _ = g.When("b", func() { g.BeforeEach(nil); g.FIt("a") })`: "TestAll runs [b > a]",
		ginkgo + spec + `var _ = g.When("b", func() { library.Conform() })`:      "TestAll runs [a] and more",
		ginkgo + spec + `var _ = library.Conform()`:                              "TestAll runs [a] and more",
		ginkgo + spec + `func it() { g.GinkgoHelper(); g.It("b", func() {}) }`:   "TestAll runs [a] and more",
		ginkgo + spec + `var _ = g.It("b", g.Offset(1), func() {})`:              "TestAll runs [a] and more",
		`import _ "example.com/shop/shared"; ` + ginkgo + spec:                   "TestAll runs [a] and more",

		gocheck + `type S struct{}; var _ = Suite(&S{})`:               "TestAll runs [S.TestA]",
		gocheck + `type S struct{ library.Base }; var _ = Suite(&S{})`: "TestAll runs [S.TestA] and more",
		gocheck + `type S struct{}; var _ = Suite(newSuite())`:         "TestAll runs [S.TestA] and more",

		script + `testscript.Run(t, p) }`:                  "TestAll runs [TestAll/a TestAll/a#1]",
		script + `testscript.Run(t, p); t.Run("b", nil) }`: "TestAll runs [TestAll/a TestAll/a#1] and more",
		script + `p.Dir = other; testscript.Run(t, p) }`:   "",

		assigned + `cmd.Dir = "."; s.Run(t, p) }`: "TestAll runs [TestAll/a TestAll/a#1]",
	} {
		index := source.NewIndex(memtree.Tree{
			"go.mod":             "module example.com/shop",
			"a_test.go":          "package shop; " + code,
			"shared/shared.go":   "package shared; " + ginkgo + spec,
			"testdata/s/a.txt":   "",
			"testdata/s/a.txtar": "",
			"testdata/s/b.md":    "",
		})
		var got strings.Builder
		for _, suite := range syntax.Suites(index, ".") {
			var names []string
			for _, spec := range suite.Specs {
				names = append(names, spec.Name)
			}
			fmt.Fprint(&got, suite.Runners[0].Name, " runs ", names, map[bool]string{true: " and more"}[suite.Open])
		}
		if got.String() != want {
			t.Errorf("%s\ngot %q, want %q", code, got.String(), want)
		}
	}
}

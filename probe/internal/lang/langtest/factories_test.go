package langtest

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/report"
)

// withFactory returns a project whose test takes its weight from a module among the source, which imports a library
// that makes up data.
func withFactory(d dialect, result string, weight int) files {
	tests := d.testFile("shop")
	all := priced(result, fmt.Sprint("fee(sample()) == ", 2*weight))(d, tests)
	switch d.name {
	case "go":
		all["go.mod"] = d.settings["go.mod"] + "\nrequire github.com/jaswdr/faker v1.0.0\n\n" +
			"replace github.com/jaswdr/faker => ./faker\n"
		all["faker/go.mod"] = "module github.com/jaswdr/faker\n"
		all["faker/faker.go"] = "package faker\n"
		all["parcels/parcels.go"] = fmt.Sprintf("package parcels\n\nimport _ \"github.com/jaswdr/faker\"\n\n"+
			"func Sample() int { return %d }\n", weight)
		all[tests] = strings.Replace(all[tests], "\t\"os\"", "\t\"example.com/shop/parcels\"\n\t\"os\"", 1) +
			"\nvar sample = parcels.Sample\n"
	case "python":
		all["parcels.py"] = fmt.Sprintf("def sample():\n    return %d\n\n\ndef later():\n    import factory\n", weight)
		all[tests] = "from parcels import sample\n" + all[tests]
	case "js":
		all["parcels.js"] = fmt.Sprintf("export const sample = () => %d;\nexport const later = () => import('fishery');\n", weight)
		all[tests] = "import { sample } from './parcels.js';\n" + all[tests]
	}
	return all
}

func TestAFactoryIsUndoneWithAFixOnlyIfItIsGuardedCode(t *testing.T) {
	for name, row := range map[string]struct {
		more map[string]files
		want report.FixStatus
	}{
		"only tests use it": {want: report.FixNotVerifiable},
		"a program uses it": {want: report.FixVerified, more: map[string]files{
			"go":     {"seed/seed.go": "package seed\n\nimport _ \"example.com/shop/parcels\"\n"},
			"python": {"seed.py": "import parcels\n"},
			"js":     {"seed.js": "import './parcels.js';\n"},
		}},
		"it is published, or its library is the project's own": {want: report.FixVerified, more: map[string]files{
			"go":     {"parcels/doc_test.go": "package parcels\n"},
			"python": {"src/factory/__init__.py": "pass\n"},
			"js":     {"package.json": `{"type": "module", "main": "parcels.js", "scripts": {"test": "bun test"}}`},
		}},
		"it has tests of its own": {want: report.FixVerified, more: map[string]files{
			"go":     {"parcels/parcels_test.go": "package parcels\n\nimport \"testing\"\n\nfunc TestSample(*testing.T) {}\n"},
			"python": {"test_parcels.py": "import parcels\n"},
			"js":     {"parcels.test.js": "import './parcels.js';\n"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			inEach(t, func(t *testing.T, d dialect) {
				d = d.quick()
				base := withFactory(d, "weight * 2", 2)
				maps.Copy(base, row.more[d.name])
				repo := d.repo(t, files{})
				repo.Commit(t, base)
				repo.Commit(t, withFactory(d, "weight + weight", 3))
				r, err := fix(t.Context(), briefly(repo))
				if err != nil {
					t.Fatal(err)
				}
				if r.Fix.Status != row.want {
					t.Errorf("it is %s, having undone %q\n%+v", r.Fix.Status, r.Fix.Reverted, r.Findings)
				}
			})
		})
	}
}

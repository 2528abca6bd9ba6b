package js_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/testdata/jstools"
)

func TestOldBodiesComeBackWithWhatTheyUsed(t *testing.T) {
	t.Parallel()
	before := project{
		"gone.mjs": "export default 'gone'",
		"a.mjs": `import word from "./gone.mjs";
const helper = () => word;
export const f = () => helper();
export class C {
  #old() { return "old" }
  m() { return this.#old() }
}`,
	}
	after := project{
		"new.mjs": "export const fresh = 'fresh'",
		"a.mjs": `import { fresh } from "./new.mjs";
export const f = () => fresh;
export const added = () => fresh;
export class C {
  m() { return "new" }
  more() { return "more" }
}`,
	}
	d, partial, err := compare(t, before, after).OldBodies()
	must(t, err)
	got := after.with(t, d).eval(t, "a.mjs", "[m.f(), m.added(), new m.C().m(), new m.C().more()]")
	if got != "gone,fresh,old,more" || partial {
		t.Errorf("got %s, partial %t", got, partial)
	}
}

func TestNewEntriesOfModuleExportsStay(t *testing.T) {
	t.Parallel()
	before := project{"a.cjs": "function f() { return 1 }\nmodule.exports = { f };"}
	after := project{"a.cjs": "function f() { return 2 }\nfunction g() { return 3 }\nmodule.exports = { f, g };"}
	d, _, err := compare(t, before, after).OldBodies()
	must(t, err)
	if got := after.with(t, d).eval(t, "a.cjs", "[m.default.f(), m.default.g()]"); got != "1,3" {
		t.Errorf("got %s", got)
	}
}

func TestCallersOfAChangedSignatureKeepTheirNewForm(t *testing.T) {
	t.Parallel()
	before := project{
		"a.mjs": "const sub = (a, b) => a - b;\nexport const f = () => sub(5, 3);\nexport const g = () => 'old';",
	}
	after := project{
		"a.mjs": "const sub = (b, a) => a - b;\nexport const f = () => sub(3, 5);\nexport const g = () => 'new';",
	}
	d, partial, err := compare(t, before, after).OldBodies()
	must(t, err)
	if got := after.with(t, d).eval(t, "a.mjs", "[m.f(), m.g()]"); got != "2,old" || !partial {
		t.Errorf("got %s, partial %t", got, partial)
	}
}

func TestGutNewSparesWhatTheBaseHad(t *testing.T) {
	t.Parallel()
	before := project{"a.mjs": "export const f = () => 1;"}
	after := project{
		"a.mjs": "export const f = () => 2;\nexport function g() { const inner = () => 3; return inner() }",
	}
	if got := after.with(t, compare(t, before, after).GutNew()).eval(t, "a.mjs", "[m.f(), m.g()]"); got != "2," {
		t.Errorf("got %s", got)
	}
}

func TestAMovedExportIsLackedOnlyInItsNewFile(t *testing.T) {
	t.Parallel()
	change := compare(t,
		project{"a.ts": "export const moved = 1, kept = 1;"},
		project{"a.ts": "export const kept = 2, added = 1; export type T = 1", "b.ts": "export const moved = 1"})
	for _, c := range []struct {
		file, name string
		want       bool
	}{
		{"a.ts", "added", true}, {"index.ts", "added", true}, {"", "added", true}, {"b.ts", "moved", true},
		{"b.ts", "*", true},
		{"index.ts", "moved", false}, {"a.ts", "kept", false}, {"a.ts", "*", false}, {"a.ts", "T", false},
	} {
		if change.Lacks(c.file, c.name) != c.want {
			t.Errorf("%+v does not hold", c)
		}
	}
}

func TestDroppedImportsKeepTheOthersAndTheLineNumbers(t *testing.T) {
	t.Parallel()
	p := project{
		"lib.mjs": "export default 1; export const a = 2",
		"a.mjs": "import one, {\n  a as two,\n  absent,\n} from './lib.mjs';\nimport './absent.mjs';\n" +
			"export const sum = one + two;",
	}
	edits, err := jstools.Parser(t).DropImports(t.Context(), []inject.File{{Path: "a.mjs", Data: []byte(p["a.mjs"])}},
		func(_, from, name string) bool { return name == "absent" || from == "./absent.mjs" })
	must(t, err)
	changed := p.with(t, inject.Defect{Edits: edits})
	if got := changed.eval(t, "a.mjs", "m.sum"); got != "3" || strings.Count(changed["a.mjs"], "\n") != 5 {
		t.Errorf("got %s from\n%s", got, changed["a.mjs"])
	}
}

func TestPartsAreTheChangesToBehaviour(t *testing.T) {
	t.Parallel()
	before := project{
		"a.mjs": "// Old.\n\nexport const f = () => 1;\n\nexport function g(n) {\n  n++;\n  return n;\n}\n",
	}
	after := project{
		"a.mjs": "// New.\n\nexport const f = () => 2;\n\nexport function g(n) {\n  if (n) {\n  n++;\n  }\n" +
			"  return n;\n}\n\nexport const h = () => 5;\n",
	}
	parts, err := jstools.Parser(t).Parts(t.Context(), compare(t, before, after))
	must(t, err)
	var got []string
	for _, part := range parts {
		got = append(got, after.with(t, part).eval(t, "a.mjs", "[m.f(), m.g(0), m.h()]"))
	}
	if want := []string{"1,0,5", "2,1,5", "2,0,"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

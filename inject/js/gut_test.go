package js_test

import (
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/testdata/jstools"
)

var shapes = project{"a.mjs": "// café 🙂 \xff\n" + `export function plain() { "use strict"
  return 1 }
export const arrow = () => ({ n: 2 });
export class Base { n() { return 3 } }
export class Cart extends Base {
  constructor() { super()
    this.size = 4 }
  n() { return 5 }
}
export const api = { inner: { get: function named() { return 6 } } };
`}

func TestGutEmptiesOnlyTheNamedFunction(t *testing.T) {
	t.Parallel()
	const all = `[m.plain(), m.arrow()?.n, new m.Base().n(), new m.Cart().size, new m.Cart().n(), m.api.inner.get()]`
	for name, want := range map[string]string{
		"plain": ",2,3,4,5,6", "arrow": "1,,3,4,5,6", "Base.n": "1,2,,4,5,6",
		"constructor": "1,2,3,,5,6", "Cart.n": "1,2,3,4,,6", "inner.get": "1,2,3,4,5,",
	} {
		d, err := jstools.Parser(t).Gut(t.Context(), shapes, "a.mjs", name)
		must(t, err)
		if got := shapes.with(t, d).eval(t, "a.mjs", all); got != want {
			t.Errorf("gutting %s gives %s, want %s", name, got, want)
		}
	}
}

func TestGutNamesTheChoicesForAnUnclearName(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"n": "use one of: Base.n, Cart.n", "plan": "the nearest are: plain"} {
		_, err := jstools.Parser(t).Gut(t.Context(), shapes, "a.mjs", name)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("gutting %s: %v, want %q", name, err, want)
		}
	}
}

func TestGutReturnsTheEmptyValueOfTheDeclaredType(t *testing.T) {
	t.Parallel()
	p := project{"a.tsx": "export async function f(): Promise<string[]> { return [<b />].map(String) }"}
	d, err := jstools.Parser(t).Gut(t.Context(), p, "a.tsx", "f")
	must(t, err)
	if got := p.with(t, d)["a.tsx"]; !strings.Contains(got, "return []; return [<b />]") {
		t.Errorf("got %s", got)
	}
}

func TestOnlyANewSyntaxErrorIsRejected(t *testing.T) {
	t.Parallel()
	clean := project{"good.ts": "let a: number = 1", "odd.js": "a |> b"}
	for file, want := range map[string]bool{"good.ts": true, "odd.js": false, "new.js": true, "notes.txt": false} {
		broken := []inject.File{{Path: file, Data: []byte("let (")}}
		complaint, err := jstools.Parser(t).Rejects(t.Context(), clean, broken)
		must(t, err)
		if strings.HasPrefix(complaint, file) != want {
			t.Errorf("%s: the complaint is %q", file, complaint)
		}
	}
}

func TestLayoutCommentsAndTypesAreNoChangeOfCode(t *testing.T) {
	t.Parallel()
	before := inject.File{Path: "a.ts", Data: []byte("export const f = (a) => g(a, 'x')")}
	for after, want := range map[string]bool{
		"interface A {}\n// Calls g.\nexport const f = (a: A): void =>\n  g(a as A, \"x\",);": true,
		"export const f = (a) => g(a, 'y')":                                                   false,
		"export const f = (a) => g?.(a, 'x')":                                                 false,
	} {
		got, err := jstools.Parser(t).SameCode(t.Context(), before, inject.File{Path: "a.ts", Data: []byte(after)})
		must(t, err)
		if got != want {
			t.Errorf("%q: same is %t", after, got)
		}
	}
}

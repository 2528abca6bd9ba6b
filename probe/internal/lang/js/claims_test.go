package js

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/watch"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/testdata/jstools"
)

const head = `import { f, g, View } from "./code"; import nodeAssert, { equal } from "node:assert";
import * as help from "./help"; import { same } from "./barrel"; import { schema } from "package";
import { screen, render, waitFor as until } from "@testing-library/react"; import { waitFor } from "./utils";
import request from "supertest"; import * as other from "package";
const { deepEqual } = nodeAssert; const { required } = require("./common");
class Page { open() { this.see() } see() { equal(f(), 1) } }
function viaHelp(x) { help.same(x, 1); }
`

// An outliner reads files as tests of one runner, with node started directly.
type outliner struct {
	t      *testing.T
	runner string
}

func (o outliner) Outline(ctx context.Context, _ *lang.Copy, tree lang.Tree, paths []string) ([]*model.File, error) {
	plan := func(string) (string, bool) { return o.runner, true }
	return source.NewIndex(tree).Outline(ctx, jstools.Parser(o.t), paths, plan)
}

// profiles reads a test for each row, which is its name, a colon and its body. The file must still parse, on the same
// lines, once it is instrumented.
func profiles(t *testing.T, runner string, rows ...string) map[string]*model.Profile {
	t.Helper()
	const file = "a.test.tsx"
	text := head
	var tests []model.Test
	for _, row := range rows {
		name, body, _ := strings.Cut(row, ": ")
		tests = append(tests, model.Test{File: file, Name: name, Bodies: []model.Position{{File: file, Offset: len(text)}}})
		text += "test('é', async () => { " + body + " });\n"
	}
	tree := memoryTree{
		file:        text,
		"code.ts":   "",
		"utils.ts":  "export * from '@testing-library/react'",
		"barrel.ts": "export * from './help'",
		"common.js": "exports.required = (a) => { expect(a).toBe(1); }",
		"help.ts":   "export function same(a, b) { expect(a).toBe(b); }\nexport const make = () => 1;",
	}
	index := outline.NewIndex(tree, outliner{t, runner}, func(path string) model.Side {
		return map[bool]model.Side{true: model.SourceSide, false: model.TestSide}[path == "code.ts"]
	})
	if err := index.Load(t.Context(), nil, file); err != nil {
		t.Fatal(err)
	}
	reader, found := outline.NewReader(index), map[string]*model.Profile{}
	for i, profile := range reader.Profiles(tests) {
		found[rows[i]] = profile
	}
	watched := watch.Instrument(index.File(file), lang.ByFile(reader.Points)[index.File(file)], true)
	var lines int
	const count = `function main(text) { return parse("a.tsx", text).program.body.at(-3).loc.end.line }`
	err := jstools.Parser(t).Run(t.Context(), count, watched, &lines)
	if err != nil || lines != strings.Count(text, "\n") || len(found) != len(rows) {
		t.Fatalf("%d tests end on line %d, with the error %v:\n%s", len(found), lines, err, watched)
	}
	return found
}

func TestTheOutlineLetsEachRuleSuspectItsFaultAndNoOther(t *testing.T) {
	t.Parallel()
	for row, p := range profiles(t, "jest",
		"unfinished: expect(f());",
		"unfinished: expect(f()).not.toBeNull;",
		"unfinished: expect(f()).to.equal;",
		"unfinished: expect(f).to.have.been.calledWith;",
		"none: expect(f).to.have.been.calledOnce;",
		"none: await vi.waitUntil(() => f());",
		"not-awaited: vi.waitUntil(() => f());",
		"unfinished: console.assert(f());",
		"none: expect(f()).to.be.true;",
		"self-comparison: const x = f(); expect(x).toBe(x);",
		"self-comparison: deepEqual(f(1), f( 1 ));",
		"none: expect(f()).not.toEqual(f());",
		"none: const x = f(); jest.advanceTimersByTime(9); expect(f()).toEqual(x);",
		"always-true: equal(1, 1);",
		"always-true: expect(f().length).toBeGreaterThanOrEqual(0);",
		"none: await expect(new Promise(f)).resolves.toBeDefined();",
		"none: try { f(); } catch { expect(true).toBe(false); }",
		"none: expect.assertions(1); f(() => expect(true).toBe(true));",
		"swallowed: try { expect(f()).toBe(1); } catch {}",
		"none: try { expect(f()).toBe(1); } catch (e) { throw e; }",
		"none: for (;;) try { expect(f()).toBe(1); break; } catch {}",
		"not-awaited: expect(f()).resolves.toBe(1);",
		"not-awaited: f().then((x) => { expect(x).toBe(1); });",
		"not-awaited: g().forEach(async (x) => { expect(await f(x)).toBe(1); });",
		"none: return f().then((x) => expect(x).toBe(1));",
		"none: f().then((x) => expect(x).toBe(1)); await g();",
		"none: setTimeout(() => expect(f()).toBe(1)); jest.runAllTimers();",
		"none: await new Promise((done) => { setTimeout(() => { expect(f()).toBe(1); done(); }); });",
		"not-awaited: until(() => expect(f()).toBe(1));",
		"not-awaited: waitFor(() => { screen.getByText(f()); });",
		"not-awaited: vi.waitFor(() => expect(f()).toBe(1));",
		"not-awaited: screen.findByText(f());",
		"not-awaited: const { findByRole } = render(f()); findByRole('a');",
		"always-true: expect(screen.findByText(f())).toBeTruthy();",
		"always-true: expect(screen.queryByText(f())).toBeDefined();",
		"always-true: const rows = screen.queryAllByRole(f()); expect(rows).not.toBeNull();",
		"none: expect(screen.queryByText(f())).toBeTruthy();",
		"none: expect(g().queryByText(f())).toBeDefined();",
		"none: other.waitFor(() => expect(f()).toBe(1));",
		"none: g().findByText(f());",
		"none: await until(() => expect(f()).toBe(1));",
		"none: return screen.findByText(f());",
		"none: const found = screen.findByText(f()); g(); await found;",
		"none: expect(await screen.findByText(f())).toBeTruthy();",
		"unfinished: const api = request(f()); api.get('/').expect(200, { a: 1 }); await g();",
		"unfinished: const kept = request(f()).get('/'); kept.set('a', 'b'); kept.expect(200);",
		"none: const kept = request(f()).get('/'); kept.expect(200); kept.end(g);",
		"none: const kept = request(f()).get('/'); kept.expect(200); await kept;",
		"none: request(f()).get('/').expect(200, g);",
		"none: request(f()).get('/').expect(200).end(g);",
		"empty-loop: const none = []; for (const x of none) expect(f(x)).toBe(1);",
		"none: const some = []; some.push(1); for (const x of some) expect(f(x)).toBe(1);",
		"only-logged: if (f() !== 1) console.log('wrong');",
	) {
		got := "none"
		for _, check := range p.Checks {
			if check.Suspicion.Rule != "" {
				got = check.Suspicion.Rule
			}
		}
		if got != p.Name || len(p.Checks) == 0 {
			t.Errorf("%s has %d checks and the suspicion %s", row, len(p.Checks), got)
		}
	}
}

func TestAPackageThatIsHandedNodesTestMayFailIt(t *testing.T) {
	t.Parallel()
	for row, p := range profiles(t, "node",
		"true: test('a', (t) => { schema(t); });",
		"false: test('a', (t) => { schema(t.name); });",
		"false: test('a', (t) => { help.make(t); });",
	) {
		if strconv.FormatBool(p.Opaque) != p.Name {
			t.Errorf("%s is opaque: %t", row, p.Opaque)
		}
	}
}

func TestVitestWaitsForABareResolves(t *testing.T) {
	t.Parallel()
	for row, p := range profiles(t, "vitest", "a: expect(f()).resolves.toBe(1);") {
		if rule := p.Checks[0].Suspicion.Rule; rule != "" {
			t.Errorf("%s has the suspicion %s", row, rule)
		}
	}
}

func TestAssertionsAreFoundInEveryForm(t *testing.T) {
	t.Parallel()
	// Each name lists the starts of the assertions.
	for row, p := range profiles(t, "vitest",
		"equal deepEqual nodeAssert: equal(f(), 1)\ndeepEqual(f(), 2)\nnodeAssert(f())",
		"f(): f().should.equal(1);",
		"help.same viaHelp same required: help.same(f(), 1)\nviaHelp(help.make())\nsame(f(), 1)\nrequired(f())",
		"expect: const a = f();\nexpect({ a, b: typeof nowhere }).toEqual({ a: expect.any(Number) });",
		"check: const check = (x) => expect(x).toBe(1);\ncheck(f());",
		"p.open: const p = new Page();\np.open();",
		"expect: expect(() => {\nexpect(f()).toBe(2) }).toThrow();",
		"if: if (!f(() => {\nthrow new Error(); }))\nthrow new Error();",
		"else: if (f()) g(); else expect.fail();",
		"schema: schema.parse(f());",
		"{: type Verified = Expect<Equal<typeof f, G>>;",
		"expect: schema.parse(f());\nexpect(await g(...(await f()))?.a.b()).toBe(...g());",
		"screen: render(<View.Part a={f()}>b</View.Part>);\nscreen.getByText(f());",
		"request: await request(f()).get('/').expect(200);",
		": f(); help.make(); try { g() } catch (error) { throw error }",
	) {
		var got []string
		for _, check := range p.Checks {
			got = append(got, check.Text)
		}
		if !slices.EqualFunc(got, strings.Fields(p.Name), strings.HasPrefix) {
			t.Errorf("%s has the assertions %q", row, got)
		}
	}
}

func TestWhatAnAssertionForbidsIsRead(t *testing.T) {
	t.Parallel()
	for row, p := range profiles(t, "vitest",
		`a: expect(f()).not.toContain("secret");`,
		`b: expect(f().includes("secret")).toBe(false);`,
		`c: for (const word of ["secret"]) nodeAssert(!f().includes(word));`,
		`d: expect(f().secret).toBeUndefined();`,
		`e: nodeAssert.doesNotMatch(f(), /secret/);`,
	) {
		if bans := p.Checks[0].Bans; !slices.Contains(bans, "secret") {
			t.Errorf("%s forbids only %q", row, bans)
		}
	}
}

func TestOnlyLayoutCommentsAndTypesLeaveCodeTheSame(t *testing.T) {
	t.Parallel()
	const before = `const { a: b = 1 } = c; async function f(x) { for (const y of x) if (y === /r/g) return new G(y?.z); }`
	for after, same := range map[[2]string]bool{
		{"f(x)", "f<T>(x: T[]): any /* y */"}: true, {"y?.z", "(y as Z)?.z!"}: true, {"const {", "type A = 1; const {"}: true,
		{"a: b", "d: b"}: false, {"= 1", "= '1'"}: false, {"async ", ""}: false, {" of ", " in "}: false,
		{"===", "=="}: false, {"/g", "/i"}: false, {"new ", ""}: false, {"?.", "."}: false,
	} {
		var indexes []*outline.Index
		for _, text := range []string{before, strings.Replace(before, after[0], after[1], 1)} {
			sideOf := func(string) model.Side { return model.SourceSide }
			index := outline.NewIndex(memoryTree{"a.ts": text}, outliner{t: t}, sideOf)
			if err := index.Load(t.Context(), nil, "a.ts"); err != nil || index.File("a.ts").Root == nil {
				t.Fatalf("%s cannot be read: %v", text, err)
			}
			indexes = append(indexes, index)
		}
		if outline.SameCode(indexes[0], indexes[1], "a.ts") != same {
			t.Errorf("%q: want %t", after, same)
		}
	}
}

func TestAnAssertionThatOnlyRepeatsAQueryLeavesTheCheckToIt(t *testing.T) {
	t.Parallel()
	// Each name lists the forms of the checks.
	for row, p := range profiles(t, "vitest",
		"tentative asserts: expect(\nscreen.getByText(f())).toBeInTheDocument();",
		"asserts tentative: const a = await screen.findByText(f());\nexpect(a).not.toBeNull();",
		"tentative asserts: const a = screen.getByText(f());\nexpect(a).toHaveValue(1);",
		"asserts: const a = screen.queryByText(f());\nexpect(a).toBeInTheDocument();",
		"asserts: expect(screen.getByText(f())).toBeInTheDocument();",
	) {
		var got []string
		for _, check := range p.Checks {
			got = append(got, string(check.Form))
		}
		if strings.Join(got, " ") != p.Name {
			t.Errorf("%s has the checks %q", row, got)
		}
	}
}

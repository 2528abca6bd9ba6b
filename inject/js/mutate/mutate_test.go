package mutate_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/inject/js/mutate"
	"github.com/guardprobe/guardprobe/testdata/jstools"
)

const everyType = ^mutate.Types(0)

// awkward has no semicolons, and the other syntax that inserted text could break.
const awkward = `"use strict"
const é = "ü😀", table = { a: 1, [é]: [2, -3] }
class Base { size() { return 2 ** 3 } }
class Box extends Base {
  #held = 1.5
  constructor(held, { scale = 2 } = {}) { super(); this.#held += held * scale }
  size() { "use strict"
    return super.size() +-this.#held }
}
function* count(n) { outer: for (let i = 0; i < n; i++) { if (i % 2) continue outer; else yield i } }
const shape = (list, done) => ({ list: [...list].reverse(), done })
function spell(text, list) {
  let out = text.trim().toUpperCase()
  ;[out] = [out + 1..toFixed(1)]
  if (!text) throw new Error("empty")
  switch (list.length) { case 0: break; default: out += list?.[0]?.toString() ?? "none" }
  return(
    out && /* both */ (out.length) /* > */ >= (2) ? ` + "`${out}!`" + ` : typeof missing
  )
}
const list = [1, 2]
result = [table, new Box(2).size(), [...count(4)], shape(list, true), spell(" a ", list), /b/.test("b"), list]
`

// compare runs each pair of a written defect and its switch, with the least __gp that the contract allows.
const compare = `const vm = require("node:vm");
const outcome = (text, on) => {
  const context = vm.createContext({ result: 0 });
  const change = on && vm.runInContext('"use strict"; ' + on.function, context);
  const v = (n, value) => (n === on?.site ? change(value) : value);
  const b = (n, x, operator, y) => (n === on?.site ? change(x, y) : eval("x " + operator + " y"));
  context.__gp = { load() {}, loaded() {}, at: (n) => n === on?.site && on.skip, v, p: v, b, id: (x) => x };
  const script = new vm.Script(text.replace("i++", "i++, tick()"));
  let ticks = 0;
  context.tick = () => { if (++ticks > 99) throw new RangeError() };
  try { script.runInContext(context); return JSON.stringify(context.result) } catch (error) { return error.name }
};
function main({ switched, pairs }) {
  return pairs.map(({ written, on }) => [outcome(written), outcome(switched, on)]);
}`

func sitesOf(t *testing.T, path, text string) *mutate.File {
	t.Helper()
	files, err := mutate.Files(t.Context(), jstools.Parser(t), []js.Source{js.NewSource(path, []byte(text))})
	if err != nil || len(files) != 1 {
		t.Fatalf("got %d files and the error %v", len(files), err)
	}
	return files[0]
}

func written(text string, d inject.Defect) string {
	return text[:d.Edits[0].Start] + d.Edits[0].Text + text[d.Edits[0].End:]
}

func TestEachSwitchDoesWhatItsEditDoes(t *testing.T) {
	t.Parallel()
	type on struct {
		Site int `json:"site"`
		mutate.Switch
	}
	type pair struct {
		Written string `json:"written"`
		On      *on    `json:"on"`
	}
	file, pairs := sitesOf(t, "a.js", awkward), []pair{{Written: awkward}}
	for i := range file.Sites {
		for _, m := range file.Mutants(i, mutate.Number|mutate.String|mutate.Boolean|mutate.Array|mutate.Object) {
			if !m.Varies {
				switched := &on{file.First + i, m.Switch(`a"$b`)}
				pairs = append(pairs, pair{written(awkward, m.Defect(`a"$b`)), switched})
				if readable := written(awkward, m.Readable(`a"$b`)); readable != pairs[len(pairs)-1].Written {
					pairs = append(pairs, pair{readable, switched})
				}
			}
		}
	}
	var outcomes [][2]string
	request := map[string]any{"switched": file.Switched, "pairs": pairs}
	if err := jstools.Parser(t).Run(t.Context(), compare, request, &outcomes); err != nil {
		t.Fatal(err)
	}
	changed := 0
	for i, outcome := range outcomes {
		if outcome[0] != outcome[1] {
			t.Fatalf("the edit gives %s and the switch %s:\n%s", outcome[0], outcome[1], pairs[i].Written)
		}
		if outcome[0] != outcomes[0][0] {
			changed++
		}
	}
	if !json.Valid([]byte(outcomes[0][0])) || changed < len(pairs)/2 {
		t.Errorf("clean code gives %s, and only %d of %d defects change that", outcomes[0][0], changed, len(pairs))
	}
}

const typed = `#!/usr/bin/env node
import type { A } from "a"; import data from "./d.json" with { type: "json" };
export { b as "c" } from "b";
enum Kind { One = 1 }
declare const flag: 1 | "two";
namespace Space { export const inner = 1 as const; }
export abstract class Shape<T extends "a" = "a"> { constructor(private size = 1) {} abstract area(): 2;
	@note("x") draw(this: this, pen?: T) { pen!.at(0); } }
export default function View({ name }: { name: "x" }) {
  return <>
    <p className="big" hidden={!name} {...data}>
      Hello
      <b>{name} and &amp; more</b>
    </p>
  </>;
}
`

func TestEveryDefectParsesAndMovesNoLine(t *testing.T) {
	t.Parallel()
	file := sitesOf(t, "a.tsx", typed)
	texts := []string{strings.TrimSuffix(file.Switched, "\n;__gp.loaded();\n")}
	for i := range file.Sites {
		for _, m := range file.Mutants(i, everyType) {
			texts = append(texts, written(typed, m.Defect("two\nlines")))
		}
	}
	const check = `function main(texts) { return texts.filter((text) => {
		try { parse("a.tsx", text) } catch { return true } }) }`
	var broken []string
	err := jstools.Parser(t).Run(t.Context(), check, texts, &broken)
	if err != nil || len(broken) > 0 || len(texts) < 100 {
		t.Fatalf("of %d texts, these do not parse (%v): %s", len(texts), err, broken[:min(1, len(broken))])
	}
	for _, text := range texts {
		if strings.Count(text, "\n") != strings.Count(typed, "\n") {
			t.Fatalf("lines have moved:\n%s", text)
		}
	}
}

func TestDefectsSuitTheTypesThatWereSeen(t *testing.T) {
	t.Parallel()
	const source = "f = () => value"
	file := sitesOf(t, "a.js", source)
	for types, want := range map[mutate.Types]string{
		mutate.Number: "value + 1", mutate.String: `value + "x"`, mutate.Boolean: "!value",
		mutate.Array: "value.slice(1)", mutate.Object: "({})",
	} {
		site := slices.IndexFunc(file.Sites, func(s mutate.Site) bool { return s.Body })
		if got := written(source, file.Mutants(site, types)[0].Defect("")); got != "f = () => "+want {
			t.Errorf("the first defect for the types %b is %q, want the body %q", types, got, want)
		}
	}
}

func TestAFileThatDoesNotParseIsLeftOut(t *testing.T) {
	t.Parallel()
	sources := []js.Source{{Path: "a.js", Text: "if ("}, {Path: "b.js", Text: "f(1)"}}
	files, err := mutate.Files(t.Context(), jstools.Parser(t), sources)
	if err != nil || len(files) != 1 || files[0].Path != "b.js" || files[0].First != 1 {
		t.Errorf("got %v and the error %v, want only b.js, with its sites from 1", files, err)
	}
}

func TestADefectIsShownAsAPersonWouldWriteIt(t *testing.T) {
	t.Parallel()
	const source = "function f(a) {\n  g(a,\n    1);\n  if (a)\n    h();\n  i();\n}\n"
	file, shown := sitesOf(t, "a.js", source), []string{}
	for i := range file.Sites {
		for _, m := range file.Mutants(i, 0) {
			shown = append(shown, written(source, m.Readable("")))
		}
	}
	for _, want := range []string{
		"function f(a) {\n  return;\n  g(a,\n    1);\n  if (a)\n    h();\n  i();\n}\n",
		"function f(a) {\n  if (a)\n    h();\n  i();\n}\n",
		"function f(a) {\n  g(a,\n    1);\n  if (a)\n    ;\n  i();\n}\n",
	} {
		if !slices.Contains(shown, want) {
			t.Errorf("no defect is shown as\n%s\nThey are:\n%s", want, strings.Join(shown, "\n"))
		}
	}
}

func TestTheLastCallOfAChainOverManyLinesCanBeDropped(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		"user = z.object({\n  age: z.number,\n}).strict()\n":                          true,
		"user = z.object({ age(): number {\n  f()\n  return z.number } }).strict()\n": false,
		"user = z.object({\n  age: z.number, // years\n}).strict()\n":                 false,
	} {
		file, found := sitesOf(t, "a.ts", text), false
		for i := range file.Sites {
			for _, m := range file.Mutants(i, 0) {
				edited := written(text, m.Defect(""))
				found = found || strings.Contains(edited, "z.number") && !strings.Contains(edited, "strict")
			}
		}
		if found != want {
			t.Errorf("in %q it can be dropped: %t", text, found)
		}
	}
}

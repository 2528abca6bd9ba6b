package langtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
)

// framework stands for a library that acts on what a project only declares. Go and JavaScript have no keyword
// arguments, and in them a class's fields are code that runs with each object.
const framework = `class Field:
    def __init__(self, size=0, label="plain", required=True):
        self.size, self.label, self.required = size, label, required


ROUTES = {}


class View:
    def __init_subclass__(cls, route):
        ROUTES[route] = cls

    def __init__(self):
        self.status = 200 if self.role == "guest" else 403


def get(route):
    return ROUTES[route]().status


def accepts(model):
    ROUTES["model"] = model
    return model


def post(body):
    model = ROUTES["model"]
    for name, kind in model.__annotations__.items():
        if not (isinstance(body[name], kind) if name in body else hasattr(model, name)):
            return 422
    return 200


def route(path, status, order):
    def register(handler):
        ROUTES[path] = lambda: (handler(), status, order.startswith("-") if order.strip("-") == "id" else 1 / 0)
        return handler

    return register
`

func TestWhatAProjectOnlyDeclaresIsMadeWrong(t *testing.T) {
	t.Parallel()
	d := dialects[slices.IndexFunc(dialects, func(d dialect) bool { return d.name == "python" })]
	code := "import frame\n\n" +
		"class Author:\n    name = frame.Field(\n        80,  # Long enough, we hope\n    )\n    town = frame.Field()\n\n"
	for i := range 50 { // More than are tried of those that nothing names.
		code += fmt.Sprintf("LIMIT_%d = %[1]d\n", i)
	}
	code += "\nclass Welcome(frame.View, route='/'):\n    role = 'guest'\n"
	code += "\n@frame.accepts\nclass Order:\n    item: str\n    amount: int\n"
	code += "\n@frame.route('/new', status=201, order='-id')\ndef create():\n    return 'made'\n"
	tests := "import frame\nimport shop\n" +
		d.spell("label", "", "label = getattr(shop.Author, 'name').label\nassert label == 'plain'") +
		d.spell("required", "", "assert shop.Author.town.required") +
		d.spell("view", "", "assert frame.get('/') == 200") +
		d.spell("missing", "", "assert frame.post({'item': 'x'}) == 422") +
		d.spell("mistyped", "", "assert frame.post({'item': 'x', 'amount': 'many'}) == 422") +
		d.spell("status", "", "assert frame.ROUTES['/new']()[1] == 201") +
		d.spell("order", "", "assert frame.ROUTES['/new']()[2]")
	repo := d.repo(t, files{
		d.source:                 code,
		d.testFile("shop"):       tests,
		"site-packages/frame.py": framework,
		"conftest.py":            "import sys\n\nsys.path.append(__file__.replace('conftest.py', 'site-packages'))\n",
	})
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
	if err != nil {
		t.Fatal(err)
	}
	witnesses := map[string]string{
		"label": `label="~")`, "required": "Field(required=False)", "view": "-    role = ",
		"missing": "amount: int = None", "mistyped": "amount: object", "status": "-@frame.route", "order": "order='id'",
	}
	for _, guard := range r.Guards {
		name := nameOf(guard.ID)
		if outcome(r, name) != "proven" || !strings.Contains(guard.Trials[0].Defect.Diff, witnesses[name]) {
			t.Errorf("%s is %s: %+v", name, outcome(r, name), guard.Trials)
		}
		delete(witnesses, name)
	}
	if len(witnesses) > 0 {
		t.Errorf("there is no entry for %v", witnesses)
	}
}

func TestATestOfAnObjectThatALibraryMakesIsProven(t *testing.T) {
	declared := spelling{
		"go":     cannot, // No other value has the object's type.
		"python": "import json\n\nreader = json.JSONDecoder()\n",
		"js":     "export const reader = new TextDecoder();\n",
	}
	bodies := map[string]spelling{
		"accepts": {
			"python": "assert reader.decode('1') == 1",
			"js":     "expect(reader.decode(new Uint8Array([65]))).toBe('A');",
		},
		"rejects": {
			"python": "with pytest.raises(ValueError):\n    reader.decode('one')",
			"js":     "expect(() => reader.decode(1)).toThrow();",
		},
		"only_compares_two_calls": {
			"python": "assert reader.decode('1') == reader.decode('1')",
			"js":     "expect(reader.decode()).toBe(reader.decode());",
		},
		"only_asks_for_the_type_of_a_field": {
			"python": "reader.decode('1')\nassert type(reader.memo) is dict",
			"js":     "reader.decode();\nexpect(typeof reader.toString).toBe('function');",
		},
		"asks_for_a_no": {
			"python": "assert not reader.decode('false')",
			"js":     "expect(reader.decode(new Uint8Array()).length).toBeFalsy();",
		},
		"asks_for_a_yes": {
			"python": "assert reader.decode('true')",
			"js":     "expect(reader.decode(new Uint8Array([65])).length).toBeTruthy();",
		},
	}
	inEach(t, func(t *testing.T, d dialect) {
		if d = d.quick(); declared.in(t, d) == cannot {
			return
		}
		tests := fmt.Sprintf(d.header, "reader")
		for name, body := range bodies {
			tests += d.spell(name, "", body.in(t, d))
		}
		repo := d.repo(t, files{d.source: declared.in(t, d), d.testFile("shop"): tests})
		r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
		if err != nil {
			t.Fatal(err)
		}
		for name := range bodies {
			if got := outcome(r, name); (got == "proven") == strings.HasPrefix(name, "only_") {
				t.Errorf("%s is %s", name, got)
			}
		}
	})
}

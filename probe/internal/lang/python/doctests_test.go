package python

import (
	"slices"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

func TestADocstringBelongsToTheDeclarationAboveIt(t *testing.T) {
	t.Parallel()
	const code = "'''A'''\nclass Till:\n    r'''B\n    def quoted(): pass\n    '''\n    def add(self):\n        \"\"\"C\"\"\"\n" +
		"        '''second'''\ndef add(\n    n,\n):\n    query = '''assigned'''\n" +
		"def send():\n    post(\n        '''argument'''\n    )\ndef pay():  # In full.\n    # Or not.\n    '''D'''\n"
	var got []string
	for _, doc := range docstringsOf(code) {
		got = append(got, doc.Owner+" "+doc.In(code)[:5])
	}
	if want := []string{" '''A'", "Till.Till r'''B", `Till.add """C"`, "pay.pay '''D'"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestADeletedDoctestGoesOnlyWithANameThatItsCodeNeeds(t *testing.T) {
	t.Parallel()
	for example, goes := range map[string]bool{
		"items(1)": true, "Cart().items()": true, "total(items=1)": true,
		`total("items")`: false, "items = [1]; total(items)": false, "[total(items) for items in ([1],)]": false,
	} {
		const now = "def total(): pass\n"
		old := "def items(): pass\ndef total():\n    '''\n    >>> " + example + "\n    '''\n"
		file := lang.Edited{Old: old, Now: now, Lost: map[string]bool{"items": true}}
		if got := withOldDoctests(file); (got == now) != goes {
			t.Errorf("with %s the file is %q", example, got)
		}
	}
}

func TestOnlyEditedDocstringsWithExamplesArePutBack(t *testing.T) {
	t.Parallel()
	module := func(docs ...string) (code string) {
		for _, doc := range docs {
			code += "def _():\n    '''" + doc + "'''\n"
		}
		return code
	}
	for name, c := range map[string]struct{ old, now, want string }{
		"a namesake comes before it": {module(">>> 1"), module(">>> 0", ">>> 1"), module(">>> 0", ">>> 1")},
		"the second is edited":       {module(">>> 1", ">>> 2"), module(">>> 1", ">>> 3"), module(">>> 1", ">>> 2")},
		"prose is edited beside it":  {module("Old.", ">>> 1"), module("New.", ">>> 2"), module("New.", ">>> 1")},
	} {
		if got := withOldDoctests(lang.Edited{Old: c.old, Now: c.now}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

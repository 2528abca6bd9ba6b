package python

import (
	"slices"
	"testing"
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

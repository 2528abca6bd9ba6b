package python

import (
	"slices"
	"testing"
)

func TestADocstringBelongsToTheDeclarationAboveIt(t *testing.T) {
	t.Parallel()
	const code = "'''A'''\nclass Till:\n    r'''B\n    def quoted(): pass\n    '''\n    def add(self):\n        \"\"\"C\"\"\"\n" +
		"        '''second'''\ndef add(\n    n,\n):\n    query = '''assigned'''\n"
	var got []string
	for _, doc := range docstringsOf(code) {
		got = append(got, doc.owner+" "+code[doc.start:doc.start+5])
	}
	if want := []string{" '''A'", "Till.Till r'''B", `Till.add """C"`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

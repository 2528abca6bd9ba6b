package python

import "testing"

func TestADefectThatStopsUsingAnOuterVariableNeedsNoNewImport(t *testing.T) {
	const source = "def adding(n):\n    def add(m):\n        return m + n\n    return add\nadd = adding(1)\n"
	const swapping = `
from guardprobe_run import loader, swap
loader.install()
import a
start = open("a.py").read().index("m + n")
defect = {"File": "a.py", "Unit": [1, 4], "Scope": "adding", "Line": 3, "From": 3, "To": 3}
defect |= {"Start": start, "End": start + len("m + n"), "Text": "m"}
print(swap.Functions({}, {}).switch_on(defect), a.add(2))
`
	if got := besideShim(t, map[string]string{"a.py": source}, swapping); got != "True 2\n" {
		t.Errorf("got %q, want the defect switched on in place", got)
	}
}

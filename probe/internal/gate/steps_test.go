package gate_test

import (
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/gate"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

func TestWhatAMakefileRuns(t *testing.T) {
	for _, c := range []struct {
		rule, tags string
		isPlain    bool
	}{
		{rule: "test:\n\tgo test -v ./...\n", isPlain: true},
		{rule: "test: ## Runs them.\r\n\t@uv run pytest -q tests\r\n\r\nlint:\r\n\truff check\r\n", isPlain: true},
		{rule: "test: lint\n\tgo test ./...\n"},
		{rule: "test:\n\tgo test -race ./...\n"},
		{rule: "test:\n\tTZ=UTC pytest\n"},
		{rule: "test:\n\tpytest unit\n\tpytest whole\n"},
		{rule: "test:\n\tgo test -tags=a,b ./...\n", tags: "a b"},
		{rule: "test:\n\tgo test -tags a ./e2e\n"},
		{rule: "test:\n\tgo test ./...\n\tgo test -tags a ./...\n"},
		{rule: "test:\n\tgo test -tags $(TAGS) ./...\n"},
	} {
		tree, command := memtree.Tree{"Makefile": c.rule}, gate.Command{Dir: ".", Line: "make test"}
		isPlain, tags := command.IsPlain(tree), strings.Join(command.Tags(tree), " ")
		if isPlain != c.isPlain || tags != c.tags {
			t.Errorf("%q is plain: %t, with the tags %q", c.rule, isPlain, tags)
		}
	}
}

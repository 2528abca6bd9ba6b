package gate_test

import (
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/gate"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

func TestWhatAMakefileRuns(t *testing.T) {
	for _, c := range []struct {
		rule, goRun string
		isPlain     bool
	}{
		{rule: "test:\n\tgo test -v ./...\n", isPlain: true, goRun: "go test -v ./..."},
		{rule: "GO ?= go\nRUN = $(GO) test\ntest:\n\t@echo \"Testing\"\n\t$(RUN) ./...\n", isPlain: true, goRun: "go test ./..."},
		{rule: "export SLOW=1\ntest:\n\tgo test ./...\n"},
		{rule: "test:\n\tSLOW=1 go test -timeout 5m ./... -cover\n", goRun: "SLOW=1 go test -timeout 5m ./... -cover"},
		{rule: "test: ## Runs them.\r\n\t@uv run pytest -q tests\r\n\r\nlint:\r\n\truff check\r\n", isPlain: true},
		{rule: "test: lint\n\tgo test ./...\n"},
		{rule: "test:\n\tgo test -race ./...\n", goRun: "go test -race ./..."},
		{rule: "test:\n\tTZ=UTC pytest\n"},
		{rule: "test:\n\tpytest unit\n\tpytest whole\n"},
		{rule: "test:\n\tgo test -tags=a,b ./...\n"},
		{rule: "test:\n\tgo test -C backend ./...\n"},
		{rule: "include .env\ntest:\n\tgo test ./...\n"},
		{rule: "test:\n\tgo test ./...\n\tgo test -tags a ./...\n"},
	} {
		tree, command := memtree.Tree{"Makefile": c.rule}, gate.Command{Dir: ".", Line: "make test"}
		goRun := ""
		if head, tail, is := command.GoRun(tree); is {
			goRun = head + " ./..." + tail
		}
		if isPlain := command.IsPlain(tree); isPlain != c.isPlain || goRun != c.goRun {
			t.Errorf("%q is plain: %t, and runs %q", c.rule, isPlain, goRun)
		}
	}
}

func TestOnlyTheRunnersOwnSettingsMerelySteer(t *testing.T) {
	const shop = "[tool.shop]\nrate = 7\n"
	for _, c := range []struct {
		file, before, after string
		want                bool
	}{
		{"pyproject.toml", shop, shop + "\n[tool.pytest.ini_options]\nasyncio_mode = 'auto'\n", true},
		{"pyproject.toml", shop, "[tool.shop]\nrate = 8\n", false},
		{"package.json", `{}`, `{"jest": {"testEnvironment": "jsdom"}}`, true},
		{"package.json", `{}`, `{"jest": {}, "type": "module"}`, false},
	} {
		change := changed(memtree.Tree{c.file: c.before}, memtree.Tree{c.file: c.after})
		if got := change.OnlySteers(c.file); got != c.want {
			t.Errorf("%q only steers: %t", c.after, got)
		}
	}
}

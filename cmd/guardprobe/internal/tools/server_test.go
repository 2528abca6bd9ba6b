package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/gitrepo"
)

func TestMain(m *testing.M) { os.Exit(gitrepo.Main(m)) }

func halves(result, check string) map[string]string {
	return map[string]string{
		"go.mod":  "module example.com/half\n\ngo 1.22\n",
		"half.go": "package half\n\nfunc Up(n int) int { return " + result + " }\n",
		"half_test.go": "package half\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\nvar _ = time.Now\n\n" +
			"func TestUp(t *testing.T) {\n\t" + check + "\n}\n",
	}
}

func connect(t *testing.T, repo gitrepo.Repo, onProgress func()) *mcp.ClientSession {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	ours, theirs := mcp.NewInMemoryTransports()
	if _, err := NewServer(probe.Options{Dir: string(repo), Repeat: 2}).Connect(t.Context(), ours, nil); err != nil {
		t.Fatal(err)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { onProgress() },
	})
	session, err := client.Connect(t.Context(), theirs, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestEachToolAnswers(t *testing.T) {
	repo := gitrepo.New(t, halves("n / 2", "if Up(3) != 1 { t.Fail() }"))
	repo.Commit(t, halves("(n + 1) / 2", "if Up(3) != 2 { t.Fail() }"))
	session := connect(t, repo, func() {})
	for _, call := range []struct{ tool, arguments, want string }{
		{"list", `{"containing": "Up"}`, `{"tests":["half_test.go::TestUp"]}`},
		{"try", `{"file": "half.go", "gut": "Up"}`, `"outcome":"verified","proven":["half_test.go::TestUp"]`},
		{"try", `{"file": "half.go", "find": "+ 1", "replace": "+ 2"}`, `"kind":"blind"`},
		{"explain", `{"test": "TestUp"}`, `(n + 2) / 2`},
		{"try", `{"file": "half.go"}`, `error: give exactly one defect`},
		{"audit", `{"tests": ["TestUp"], "budget_seconds": 600}`, `"verdicts":{"proven":1}`},
		{"fix", `{}`, `"outcome":"verified"`},
		{"review", `{"base": "HEAD~"}`, `"kind":"expectation-changed"`},
		{"review", `{"base": "HEAD~", "approve": ["1"]}`, `error: validating`},
	} {
		params := &mcp.CallToolParams{Name: call.tool, Arguments: json.RawMessage(call.arguments)}
		result, err := session.CallTool(t.Context(), params)
		if err != nil {
			t.Fatal(err)
		}
		got, err := json.Marshal(result.StructuredContent)
		if text, ok := result.Content[0].(*mcp.TextContent); ok && result.IsError {
			got = []byte("error: " + text.Text)
		}
		if err != nil || !strings.Contains(string(got), call.want) {
			t.Errorf("%s %s gave %s (%v), want %s in it", call.tool, call.arguments, got, err, call.want)
		}
	}
}

func TestACancelledCallEndsItsTestsAndFreesTheServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	session := connect(t, gitrepo.New(t, halves("n", "time.Sleep(time.Hour)")), cancel)
	params := &mcp.CallToolParams{Name: "audit"}
	params.SetProgressToken("audit")
	if _, err := session.CallTool(ctx, params); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the call cancelled at its first progress", err)
	}
	if result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "list"}); err != nil || result.IsError {
		t.Errorf("the next call gave %v, %v", result, err)
	}
}

func TestALongReportIsCutAndSaysSo(t *testing.T) {
	r := &report.Report{Exit: report.ExitFindings}
	for i := range 25 {
		r.Findings = append(r.Findings, report.Finding{ID: fmt.Sprint(i), Output: strings.Repeat("é", 5000)})
	}
	s, err := summarize(r, nil)
	if err != nil || s.Outcome != "findings" || len(s.Findings) != 10 || s.MoreFindings != 15 {
		t.Fatalf("got %s with %d findings and %d more (%v)", s.Outcome, len(s.Findings), s.MoreFindings, err)
	}
	if output := s.Findings[0].Output; len(output) > 1000 || !strings.HasSuffix(output, "é\n[cut]") {
		t.Errorf("the output is %q", output)
	}
}

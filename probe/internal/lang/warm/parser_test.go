package warm_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/scratch"
	"github.com/guardprobe/guardprobe/testdata/gitrepo"
)

// counter answers each job with the number of jobs that its process has had.
const counter = `n=0
while read -r job; do
	case $job in
	'"die"') echo broken >&2; exit 7 ;;
	'"chat"') echo hello; sleep 1 ;;
	esac
	echo $((n += 1))
done`

func newCopy(t *testing.T) *lang.Copy {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	t.Setenv("GUARDPROBE_CACHE", t.TempDir())
	repo, err := scratch.Open(t.Context(), string(gitrepo.New(t, map[string]string{"a": "a"})))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = repo.Close() })
	c, err := repo.NewCopy(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return &lang.Copy{Copy: c}
}

func TestAParserThatDoesNotReadCanBeInterrupted(t *testing.T) {
	c := newCopy(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	moreThanAPipeHolds := []byte(`"` + strings.Repeat("x", 1<<21) + `"`)
	_, err := warm.Parse(ctx, c, "sh", scratch.Command{Args: []string{"sleep", "3600"}}, moreThanAPipeHolds)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("it ended with %v", err)
	}
}

func TestAParserStaysOnlyWhileItsAnswersAreInTurn(t *testing.T) {
	c := newCopy(t)
	for i, row := range []struct{ job, setting, want string }{
		{"first", "A=1", "1"},
		{"second", "A=1", "2"},
		{"under other settings", "A=2", "1"},
		{"die", "A=2", "sh exited with 7: broken"},
		{"after its death", "A=2", "1"},
		{"chat", "A=2", "sh printed something other than its answer"},
		{"after a stray line", "A=2", "1"},
		{strings.Repeat("large", 1<<18), "A=2", "2"},
		{"after a large job", "A=2", "1"},
	} {
		command := scratch.Command{Args: []string{"sh", "-c", counter}, Env: []string{row.setting}}
		answer, err := warm.Parse(t.Context(), c, "sh", command, []byte(`"`+row.job+`"`))
		got := string(answer)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, row.want) {
			t.Errorf("job %d got %q, want %q", i, got, row.want)
		}
	}
}

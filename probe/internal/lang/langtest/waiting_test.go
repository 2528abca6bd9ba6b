package langtest

import (
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe"
)

const post = `
func Send(isMuted bool) <-chan int {
	letters := make(chan int, 1)
	if !isMuted {
		letters <- 1
	}
	return letters
}

func Lend(take func(any)) { take(1) }
`

// Only Go has channels and type assertions.
func TestSoundGoTestsThatCheckLittleAreNotAccused(t *testing.T) {
	t.Parallel()
	rows := []struct{ name, body, want string }{
		{"only_receives", "<-Send(false)", "proven"},
		{"waits_for_itself", "end := make(chan int)\ngo func() { Lend(func(any) {}); close(end) }()\n<-end",
			"vacuous/no-assertion !vacuous"},
		{"bans_by_helper", "select {\ncase <-Send(true):\n\texpect(t, \"sent\", \"muted\")\ndefault:\n}", "proven"},
		{"wants_nothing", "select {\ncase n := <-Send(true):\n\texpect(t, n, nil)\ndefault:\n}", "proven"},
		{"bans_a_type", "Lend(func(v any) {\n\tif _, ok := v.(error); ok {\n\t\tt.Error()\n\t}\n})",
			"inconclusive/no-witness !inconclusive"},
	}
	d := dialects[0]
	tests := "package shop\n\nimport \"testing\"\n\n" +
		"func expect(t *testing.T, got, want any) {\n\tif got != want {\n\t\tt.Error(got)\n\t}\n}\n"
	for _, row := range rows {
		tests += d.spell(row.name, "", row.body)
	}
	options := briefly(d.repo(t, files{d.source: d.sourceHead + post, d.testFile("shop"): tests}))
	options.Timeout = 2 * time.Second // A wait for ever proves the first.
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: options})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if got := outcome(r, row.name); got != row.want {
			t.Errorf("%s is %s, want %s", row.name, got, row.want)
		}
	}
}

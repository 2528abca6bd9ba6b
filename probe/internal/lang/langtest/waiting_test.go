package langtest

import (
	"testing"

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

func Save() <-chan error {
	errs := make(chan error, 1)
	errs <- nil
	return errs
}

func Lend(take func(any)) { take(1) }
`

// Only Go has channels and type assertions.
func TestSoundGoTestsThatCheckLittleAreNotAccused(t *testing.T) {
	t.Parallel()
	rows := []struct{ name, body, want string }{
		{"only_receives", "<-Send(false)", "proven"},
		{"waits_for_a_library", "<-time.After(time.Duration(len(Send(false))))", "vacuous/no-assertion !vacuous"},
		{"waits_for_itself", "end := make(chan int)\ngo func() { Lend(func(any) {}); close(end) }()\n<-end",
			"vacuous/no-assertion !vacuous"},
		{"waits_aside", "letters := Send(false)\ngo func() { <-letters }()", "vacuous/no-assertion !vacuous"},
		{"drops_an_error", "<-Save()", "vacuous/no-assertion !vacuous"},
		{"hopes_for_success", "Send(true)\nvar none chan error\nselect {\ncase err := <-none:\n\texpect(t, err, nil)\ndefault:\n}",
			"vacuous/assertion-never-runs !vacuous"},
		{"bans_by_helper", "select {\ncase <-Send(true):\n\texpect(t, \"sent\", \"muted\")\ndefault:\n}", "proven"},
		{"checks_a_variable_in_vain", "seen = len(Send(true))\nif seen > 0 {\n\texpectSeen(t, 9)\n}",
			"vacuous/assertion-never-runs !vacuous"},
		{"wants_nothing", "select {\ncase n := <-Send(true):\n\texpect(t, n, nil)\ndefault:\n}", "proven"},
		{"wants_nothing_in_vain", "Send(true)\nvar none chan int\nselect {\ncase n := <-none:\n\texpect(t, n, nil)\ndefault:\n}",
			"inconclusive/no-witness !inconclusive"},
		{"bans_a_type", "Lend(func(v any) {\n\tif _, ok := v.(error); ok {\n\t\tt.Error()\n\t}\n})",
			"inconclusive/no-witness !inconclusive"},
	}
	d := dialects[0]
	tests := "package shop\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\n" +
		"func expect(t *testing.T, got, want any) {\n\tif got != want {\n\t\tt.Error(got)\n\t}\n}\n"
	tests += "\nvar seen int\n\nfunc expectSeen(t *testing.T, want int) {\n\tif seen != want {\n\t\tt.Error(seen)\n\t}\n}\n"
	for _, row := range rows {
		tests += d.spell(row.name, "", row.body)
	}
	repo := d.repo(t, files{d.source: d.sourceHead + post, d.testFile("shop"): tests})
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if got := outcome(r, row.name); got != row.want {
			t.Errorf("%s is %s, want %s", row.name, got, row.want)
		}
	}
}

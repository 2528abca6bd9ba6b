package python_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/python"
)

const mailer = `
def send(mail, tries):
    for _ in range(tries):
        post(mail)
    if mail.state is State.SENT:
        return State.DONE
    raise TimeoutError("late")

def show(mail):
    a, b = mail.ends
    return {"id": mail.id, **mail.more, "to": [to.name for to in mail.to], "ends": (a, b)}
`

func TestDefectsThatLookRight(t *testing.T) {
	on := tree{"a.py": mailer}
	mutants, err := python.Mutants(t.Context(), interpreter(t), on, []string{"a.py"})
	must(t, err)
	var lines []string
	for _, m := range mutants["a.py"] {
		files, err := inject.Defect{Edits: []inject.Edit{m.Edit("a.py", "")}}.Apply(on)
		must(t, err)
		lines = append(lines, strings.TrimSpace(strings.Split(string(files[0].Data), "\n")[m.Line-1]))
	}
	for _, want := range []string{
		"for _ in range(tries + 1):", "post(mail * 2)", "return State.SENT", `raise Exception("late")`,
		`return {"id": 0, **mail.more, "to": [to.name for to in mail.to], "ends": (a, b)}`,
		`return {"id": mail.id, **mail.more, "to": [None for to in mail.to], "ends": (a, b)}`,
		`return {"id": mail.id, **mail.more, "to": [to.name for to in mail.to], "ends": (a, None)}`,
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("no defect gives %s", want)
		}
	}
}

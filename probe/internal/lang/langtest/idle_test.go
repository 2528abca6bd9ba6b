package langtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
)

// chatty is guarded code with one line that matters and has no test. The rest is tested, logs, or does nothing.
var chatty = spelling{
	"go": `import "log"

var visits int

func Fee(grams int) int {
	log.Printf("fee of %d", grams*2)
	visits++ // unguarded
	return []int{grams}[Tax()]
}

func Tax() int { return 0 }
`,
	"python": `import logging

visits = []


def fee(grams):
    logging.getLogger().info("fee of %d", grams * 2)
    visits.append(grams)  # unguarded
    return [grams][tax()]


def tax() -> int:
    return 0
`,
	"js": `const visits = [];

export function fee(grams) {
  console.debug('fee of', grams * 2);
  visits.push(grams); // unguarded
  return grams;
}

export function close() {}
`,
}

func TestNoWarningForWhatOnlyLogsOrChangesNothing(t *testing.T) {
	checks := spelling{
		"go": "if Fee(3) != 3 {\n\tt.Error(\"fee\")\n}", "python": "assert fee(3) == 3", "js": "expect(fee(3)).toBe(3);",
	}
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		source := d.sourceHead + chatty.in(t, d)
		content := files{d.source: source, d.testFile("shop"): fmt.Sprintf(d.header, "fee") + d.spell("fee", "", checks.in(t, d))}
		r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(d.repo(t, content)), All: true})
		if err != nil {
			t.Fatal(err)
		}
		var lines []string
		for _, f := range r.Findings {
			lines = append(lines, strings.Split(source, "\n")[f.Line-1])
		}
		if len(lines) != 1 || !strings.HasSuffix(lines[0], "unguarded") {
			t.Errorf("the findings are on %q", lines)
		}
	})
}

package langtest

import (
	"strings"
	"testing"
)

// rows has in each language a table whose check lets any error pass in the row that wants none, and two sound ones.
var rows = spelling{
	"go": `
type row struct {
	name string
	days int
	want string
}

var table = []row{{"short", 7, ""}, {"long", 31, "too long"}}

func Test_lenient(t *testing.T) {
	for _, c := range table {
		t.Run(c.name, func(t *testing.T) {
			if got := refusal(c.days); len(got) < len(c.want) || got[:len(c.want)] != c.want {
				t.Error(got)
			}
		})
	}
}

func Test_strict(t *testing.T) {
	for _, c := range table {
		t.Run(c.name, func(t *testing.T) {
			if got := refusal(c.days); got != c.want {
				t.Error(got)
			}
		})
	}
}

func Test_alike(t *testing.T) {
	for _, c := range []row{{"first", 36, "too long"}, {"twin", 37, "too long"}, {"short", 7, ""}} {
		t.Run(c.name, func(t *testing.T) {
			if got := refusal(c.days); got != c.want {
				t.Error(got)
			}
		})
	}
}

func refusal(days int) string {
	if _, err := Lend("Al", days); err != nil {
		return err.Error()
	}
	return ""
}
`,
	"python": `
table = pytest.mark.parametrize("days, want", [(7, ""), (31, "too long")], ids=["short", "long"])


@table
def test_lenient(days, want):
    assert want in refusal(days)


@table
def test_strict(days, want):
    assert want == refusal(days)


@pytest.mark.parametrize("days, want", [(36, "too long"), (37, "too long"), (7, "")], ids=["first", "twin", "short"])
def test_alike(days, want):
    assert want == refusal(days)


def refusal(days):
    try:
        lend("Al", days)
    except Exception as error:
        return str(error)
    return ""
`,
	"js": `
const table = [['short', 7, ''], ['long', 31, 'too long']];

test.each(table)('%s test_lenient', (_, days, want) => expect(refusal(days)).toContain(want));

test.each(table)('%s test_strict', (_, days, want) => expect(refusal(days)).toBe(want));

test.each([['first', 36, 'too long'], ['twin', 37, 'too long'], ['short', 7, '']])('%s test_alike', (_, days, want) =>
  expect(refusal(days)).toBe(want));

function refusal(days) {
  try {
    lend('Al', days);
  } catch (error) {
    return String(error.message);
  }
  return '';
}
`,
}

func TestRowThatCannotFail(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		r := auditLibrary(t, d, rows.in(t, d))
		if got := outcome(r, "lenient") + ", " + outcome(r, "strict"); got != "proven !weak-test, proven" {
			t.Fatalf("the lenient and the strict test are %s", got)
		}
		if got := outcome(r, "alike"); got != "proven" {
			t.Errorf("a test whose second row fails only together with its first is %s", got)
		}
		named, _, _ := strings.Cut(r.Findings[0].Message, "\n")
		if !strings.Contains(named, "short") || strings.Contains(named, "long") {
			t.Errorf("the finding names other rows than the short one: %s", named)
		}
	})
}

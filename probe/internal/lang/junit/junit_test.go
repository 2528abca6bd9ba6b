package junit

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

const sample = `<?xml version="1.0" encoding="ISO-8859-1"?>
<testsuites><testsuite><testsuite>
  <testcase classname="org.shop.PriceTest" name="maven"><failure message="no"><![CDATA[` + "\x1b[31m\xe9" + `]]></failure></testcase>
  <testcase classname="org.shop.PriceTest" name="gradle()"><error message="&#27;"/></testcase>
  <testcase classname="org.shop.PriceTest" name="rows(int, String)[1]"/>
  <testcase classname="org.shop.PriceTest" name="rows(int, String)[2]"><failure/></testcase>
  <testcase classname="org.shop.PriceTest" name="rows(int, String)[3]"><skipped/></testcase>
  <testcase classname="org.shop.PriceTest" name="retried"><flakyFailure/></testcase>
  <testcase classname="org.shop.PriceTest" name="hopeless"><failure/><rerunFailure/><rerunError/></testcase>
  <testcase classname="org.shop.PriceTest" name="braces{int, long[]}[1]"/>
  <testcase classname="org.shop.PriceTest" name="braces{int, long[]}[2]"><failure/></testcase>
  <testcase classname="org.shop.PriceTest" name="injected{Path}"/>
  <testcase classname="Shop.PriceTest" name="Theory(text: &quot;:)&quot;, pair: (1, 2))"/>
  <testcase classname="Tests.PriceTest" name="testSets with data set #0"/>
  <testcase classname="Tests.PriceTest" name="testSets with data set &quot;a[0]&quot;"><error/></testcase>
  <testcase classname="Small/Price" name="Values/0"/>
  <testcase classname="spec.price_spec" name="GET /prices/1"/>
  <testcase classname="spec.price_spec" name="f(x) equals g(x)"/>
  <testcase classname="org.shop.PriceTest$Inner" name="nested"/>
  <testcase classname="org.shop.PriceTest" name="shared"/>
  <testcase classname="org.shop.CartTest" name="shared"><failure/></testcase>
  <testcase classname="org.shop.CartTest" name="foreign"><failure/></testcase>
  <testcase classname="shop::api" name="money::rounds"><failure type="test failure"/></testcase>
  <testcase classname="Price" name="Off" status="notrun"/>
  <testcase classname="Price" name="twice"/><testcase classname="Price" name="twice"><failure/></testcase>
</testsuite></testsuite></testsuites>`

func TestANameGetsTheResultOfItsOwnRecord(t *testing.T) {
	records, err := parse([]byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	l := &language{files: []string{"test/PriceTest.java", "test/CartTest.java"}}
	for name, want := range map[string]string{
		"PriceTest#maven": "failed", "org.shop.PriceTest#maven": "failed", "maven": "failed",
		"PriceTest.gradle": "crashed", "gradle()": "crashed",
		"PriceTest#rows": "passed failed skipped", "rows(int, String)[1]": "passed", "rows(int, String)[3]": "skipped",
		"retried": "passed", "PriceTest$Inner#nested": "passed",
		"shared": "passed", "CartTest#shared": "failed", "foreign": "absent",
		"money::rounds": "failed", "shop::api money::rounds": "failed", "rounds": "absent",
		"hopeless": "failed", "PriceTest#braces": "passed failed", "injected": "passed", "Theory": "passed",
		`Tests\PriceTest::testSets`: "passed crashed", "Small/Price.Values": "passed",
		"GET /prices": "absent", "f": "absent",
		"Price.Off": "skipped", "twice": "absent",
		"Test#maven": "absent", "CartTest#maven": "absent", "mave": "absent",
	} {
		var states []string
		for _, c := range l.events(model.Test{File: l.files[0], Name: name}, records, nil, scratch.Exit{Code: 1}).Cases {
			if c.Test == name {
				states = append(states, string(c.State))
			}
		}
		if got := strings.Join(states, " "); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestOnlyTheLastTryOfARepeatedTestCounts(t *testing.T) {
	bodies := map[rune]string{'p': "", 'f': "<failure/>", 's': "<skipped/>"}
	for _, c := range []struct {
		records string
		code    int
		want    model.State
	}{
		{"ffp", 0, model.Passed},
		{"fff", 1, model.Failed},
		{"ssf", 1, model.Failed},
		{"fp", 1, model.Absent},
		{"pf", 1, model.Absent},
		{"pp", 0, model.Absent},
		{"fs", 0, model.Absent},
	} {
		report := ""
		for _, letter := range c.records {
			report += `<testcase name="a">` + bodies[letter] + "</testcase>"
		}
		records, err := parse([]byte(report))
		events := new(language).events(model.Test{Name: "a"}, records, err, scratch.Exit{Code: c.code})
		if got := events.Cases[0].State; got != c.want {
			t.Errorf("%s with exit code %d is %s, want %s", c.records, c.code, got, c.want)
		}
	}
}

func TestAHangWithNoRecordIsNotRed(t *testing.T) {
	events := new(language).events(model.Test{Name: "slow"}, nil, errNoReport, scratch.Exit{Code: 137, TimedOut: true})
	if got := events.Cases[0].State; got != model.CutOff {
		t.Errorf("got %s", got)
	}
}

func TestAnOversizedReportIsRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "junit.xml")
	if err := errors.Join(os.WriteFile(file, nil, 0o600), os.Truncate(file, reportLimit+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := readReports(file, time.Time{}); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAValueStaysTextWithinAnyQuotes(t *testing.T) {
	const value = `it's  "a" $(echo run) * \ {junit}; echo run`
	for _, command := range []string{
		`printf %s ={test}=`, `printf %s "={test}="`, `printf %s '={test}='`,
		"# Don't mind this.\nprintf %s ={test}=", `: \' "'"; printf %s ={test}=${test}`,
	} {
		shell := exec.CommandContext(t.Context(), "sh", "-c", script(command))
		shell.Env = []string{placeholders["{test}"] + "=" + value}
		if got, err := shell.Output(); err != nil || string(got) != "="+value+"=" {
			t.Errorf("%s printed %q (%v)", command, got, err)
		}
	}
}

func TestATestFolderIsKnownByAWholeName(t *testing.T) {
	for file, want := range map[string]string{
		"core/src/test/java/spec/A.java": "core/src/test/", "spec/a_spec.rb": "spec/", "Shop.Tests/A.cs": "Shop.Tests/",
		"app/src/androidTest/A.kt": "app/src/androidTest/", "src/latest/a.rs": "", "src/test.rs": "",
	} {
		if got := testRoot(file); got != want {
			t.Errorf("%s is under %q, want %q", file, got, want)
		}
	}
}

func FuzzEachRecordComesFromATestCase(f *testing.F) {
	dropped := regexp.MustCompile(`[\x00-\x1f]|&#x?[[:xdigit:]]+;`) // All that a reader may drop from within a word.
	f.Add([]byte(sample), "PriceTest#rows")
	f.Fuzz(func(t *testing.T, data []byte, wanted string) {
		records, err := parse(data)
		if most := bytes.Count(dropped.ReplaceAll(data, nil), []byte("testcase")); len(records) > most || err != nil && records != nil {
			t.Fatalf("%d records and the error %v from at most %d test cases", len(records), err, most)
		}
		for _, r := range records {
			if ok, qualified := r.answers(wanted); qualified && !ok {
				t.Errorf("%s has the class of %q without answering to it", r, wanted)
			}
		}
	})
}

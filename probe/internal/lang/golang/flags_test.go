package golang

import (
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func TestFlagsThatChooseOrderOrBytesAreDropped(t *testing.T) {
	for _, c := range []struct{ goflags, tags, extra, wantGoflags, wantBinary string }{
		{"", "", "", "-count=1", ""},
		{"-run=X --skip=Y -overlay=o.json -cover -shuffle=on -failfast -mod=mod", "", "", "-mod=mod -count=1", ""},
		{"-short -count=2 -v", "", "-timeout 1h", "-count=1", "-test.short -test.count=2 -test.timeout=1h"},
		{"-tags=a,b", "c", "-tags d", "-tags=a,b,d,c -count=1", ""},
		{`'-ldflags=-X a=b' "-gcflags=-N -l"`, "", "", "'-ldflags=-X a=b' '-gcflags=-N -l' -count=1", ""},
		{"", "", "-ldflags -s -gcflags -l -short", "-ldflags=-s -gcflags=-l -count=1", "-test.short"},
		{"", "", "-race -run X -test.skip=Y -parallel 2 -short -update",
			"-race -count=1", "-test.parallel=2 -test.short -update"},
	} {
		f := newFlags(c.goflags, strings.Fields(c.tags), strings.Fields(c.extra))
		if binary := strings.Join(f.binary, " "); f.goflags() != "GOFLAGS="+c.wantGoflags || binary != c.wantBinary {
			t.Errorf("%+v: got %s and %q", c, f.goflags(), binary)
		}
	}
}

func TestSelectorQuotesAndAnchorsEachPart(t *testing.T) {
	const want = `^TestA$/^2\+_\(kg\)$`
	if got := selector([]target{{Test: model.Test{Name: "TestA/2+_(kg)"}}}, model.Nobody); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSelectorNamesEachTopLevelTestOfABatchOnce(t *testing.T) {
	const want = `^(TestA|TestB)$`
	targets := []target{
		{Test: model.Test{Name: "TestB"}},
		{Test: model.Test{Name: "TestA/x", Holder: "TestA"}},
		{Test: model.Test{Name: "TestA/y", Holder: "TestA"}},
	}
	if got := selector(targets, model.Nobody); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPatternsLeaveOutWhatTheTestingPackageDoes(t *testing.T) {
	for _, c := range []struct {
		goflags, name string
		runs          bool
	}{
		{"", "TestA/b", true},
		{"-run=A/x", "TestA", true},
		{"-run=A/x", "TestA/b", false},
		{"-run=A/x|B", "TestB/b", true},
		{"-run=Test(A|B)$", "TestBig", false},
		{"-skip=A", "TestA/b", false},
		{"-skip=A/b", "TestA", true},
		{"-skip=A[/|]?$", "TestA", false},
		{"'-skip=A/b c'", "TestA/b_c", false},
	} {
		if why := newFlags(c.goflags, nil, nil).leavesOut(c.name); (why == "") != c.runs {
			t.Errorf("%+v: got %q", c, why)
		}
	}
}

package golang

import (
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func TestFlagsThatChooseTestsOrBytesAreDropped(t *testing.T) {
	for _, c := range []struct{ goflags, tags, extra, wantGoflags, wantBinary string }{
		{"", "", "", "-count=1", ""},
		{"-run=X --skip=Y -overlay=o.json -cover -short -count=0 -mod=mod", "", "", "-mod=mod -count=1", ""},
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
	if got := selector(lang.Request{Tests: []model.Test{{Name: "TestA/2+_(kg)"}}}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSelectorNamesEachTopLevelTestOfABatchOnce(t *testing.T) {
	const want = `^(TestA|TestB)$`
	tests := []model.Test{{Name: "TestB"}, {Name: "TestA/x", Holder: "TestA"}, {Name: "TestA/y", Holder: "TestA"}}
	if got := selector(lang.Request{Tests: tests}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

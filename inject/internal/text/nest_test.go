package text

import "testing"

func TestWhatMeetsAtOnePlaceNestsProperly(t *testing.T) {
	var nest Nest
	nest.Wrap(Span{1, 2}, "<", ">")
	nest.Wrap(Span{0, 1}, "(", ")")
	nest.Wrap(Span{0, 2}, "{", "}")
	nest.Wrap(Span{0, 2}, "[", "]")
	nest.Insert(1, ",")
	nest.Open(Span{2, 4}, Span{2, 3}, "C")
	if got, want := string(nest.Apply([]byte("abcd"))), "{[(a),<b>]}Cd"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

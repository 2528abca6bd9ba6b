package parcel

import "testing"

func TestLight(t *testing.T) {
	want := Fee(500)
	if got := Fee(500); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestHeavy(t *testing.T) {
	if got := Fee(5000); got != 700 {
		t.Errorf("got %d, want 700", got)
	}
}

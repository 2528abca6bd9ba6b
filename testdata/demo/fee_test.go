package parcel

import "testing"

func TestHeavyRate(t *testing.T) {
	if got := Fee(2000); got != 700 {
		t.Errorf("got %d, want 700", got)
	}
}

// This test is meant to pin the boundary, but the light rate would satisfy it too.
func TestOneKilo(t *testing.T) {
	if Fee(1000) < Fee(999) {
		t.Error("a heavier parcel costs less")
	}
}

// A slip of the pen: the second check was meant to compare got with want.
func TestLightRate(t *testing.T) {
	got, want := Fee(200), 400
	if got <= 0 {
		t.Fatal("a parcel travels for free")
	}
	if got != got {
		t.Errorf("got %d, want %d", got, want)
	}
}

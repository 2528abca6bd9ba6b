package steps

import "testing"

func TestDoublings(t *testing.T) {
	if Doublings(1) != 3 {
		t.Error("wrong count for one")
	}
	if Doublings(8) != 0 {
		t.Error("wrong count at the limit")
	}
}

package text

import "testing"

func TestChangesShowCodeBeforeDocuments(t *testing.T) {
	changes := Changes("--- a/CHANGES.md\n+++ b/CHANGES.md\n@@ -1 +1 @@\n-new\n+old\n" +
		"--- a/fee.go\n+++ b/fee.go\n@@ -3 +3 @@\n-return 2\n+return 1\n")
	if len(changes) != 4 || changes[0].Place != "fee.go:3" || changes[2].Place != "CHANGES.md:1" {
		t.Errorf("got %v", changes)
	}
}

package text

import (
	"strings"
	"testing"
)

func TestChangesShowCodeBeforeDocuments(t *testing.T) {
	changes := Changes("--- a/CHANGES.md\n+++ b/CHANGES.md\n@@ -1 +1 @@\n-new\n+old\n" +
		"--- a/fee.go\n+++ b/fee.go\n@@ -3 +3 @@\n-return 2\n+return 1\n")
	if len(changes) != 4 || changes[0].Place != "fee.go:3" || changes[2].Place != "CHANGES.md:1" {
		t.Errorf("got %v", changes)
	}
}

func TestChangesShowCodeBeforeSettingsAndBundles(t *testing.T) {
	for _, first := range []string{
		"--- a/ci.yml\n+++ b/ci.yml\n@@ -1 +1 @@\n-new\n+old\n",
		"--- a/dist/all.js\n+++ b/dist/all.js\n@@ -1,600 +0,0 @@\n" + strings.Repeat("-line\n", 600),
	} {
		changes := Changes(first + "--- a/fee.go\n+++ b/fee.go\n@@ -3 +3 @@\n-return 2\n+return 1\n")
		if changes[0].Place != "fee.go:3" {
			t.Errorf("%s comes first", changes[0].Place)
		}
	}
}

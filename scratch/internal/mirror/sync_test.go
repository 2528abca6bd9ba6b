//go:build unix

package mirror

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// meddler is content that lets something else happen between a look at a file and the change to it.
type meddler func() error

func (m meddler) Stream(_ context.Context, use func(io.Reader) error) error {
	if err := m(); err != nil {
		return err
	}
	return use(strings.NewReader("new"))
}

func TestAFolderSwappedForALinkDuringASyncLeadsNoChangeOut(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	src, precious := filepath.Join(root, "src"), filepath.Join(outside, "a")
	// The file's mode is not the plan's, so it is replaced without being compared.
	err := errors.Join(
		os.Mkdir(src, 0o755), os.WriteFile(src+"/a", nil, 0o600), os.WriteFile(precious, []byte("old"), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	plan := NewPlan(1)
	plan.Add(Item{Path: "src/a", Mode: 0o644, Content: meddler(func() error {
		return errors.Join(os.Rename(src, src+"-moved"), os.Symlink(outside, src))
	})})
	err = Open(root, filepath.Join(t.TempDir(), "manifest")).Sync(t.Context(), plan)
	if data, _ := os.ReadFile(precious); string(data) != "old" || err == nil {
		t.Errorf("the file outside holds %q after the error %v", data, err)
	}
}

package probe_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// released holds files that the first release wrote, and the project that it wrote them for.
const released = "../testdata/v1/signed"

func releasedProject(t *testing.T) string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join(released, "project.txtar"))
	require.NoError(t, err)
	files, err := txtar.FS(archive)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	git(dir, "init")
	git(dir, "add", ".")
	git(dir, "commit", "-m", "Fix the fee")
	return dir
}

func releasedReport(t *testing.T, name string) (*report.Report, []byte) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(released, name))
	require.NoError(t, err)
	r, err := report.Read(bytes.NewReader(data))
	require.NoError(t, err)
	return r, data
}

// requireKept fails unless a JSON value has all of an older one. Its objects may have more keys.
func requireKept(t *testing.T, path string, old, now any) {
	t.Helper()
	require.IsType(t, old, now, path)
	switch old := old.(type) {
	case map[string]any:
		for key, value := range old {
			requireKept(t, path+"."+key, value, now.(map[string]any)[key])
		}
	case []any:
		require.Len(t, now, len(old), path)
		for i, value := range old {
			requireKept(t, path+"[]", value, now.([]any)[i])
		}
	default:
		require.Equal(t, old, now, path)
	}
}

func TestReleasedReportsOpenWhole(t *testing.T) {
	for _, name := range []string{"audit.json", "review.json"} {
		r, data := releasedReport(t, name)
		var written bytes.Buffer
		require.NoError(t, r.Write(&written))
		var old, now any
		require.NoError(t, json.Unmarshal(data, &old))
		require.NoError(t, json.Unmarshal(written.Bytes(), &now))
		requireKept(t, name, old, now)
	}
}

func TestReleasedReceiptHoldsForItsTreeAlone(t *testing.T) {
	files, err := filepath.Abs(released)
	require.NoError(t, err)
	opts := probe.VerifyOptions{
		Dir:     releasedProject(t),
		Receipt: filepath.Join(files, "receipt.json"),
		Key:     filepath.Join(files, "public.pem"),
	}
	said, err := probe.Verify(t.Context(), opts)
	require.NoError(t, err)
	review, _ := releasedReport(t, "review.json")
	require.Empty(t, said.Problem)
	require.Equal(t, review.Subject, said.Subject)
	require.Equal(t, review.Base, said.Base)
	require.True(t, said.Sandboxed)

	write(opts.Dir, "fee.go", "package shop\n")
	said, err = probe.Verify(t.Context(), opts)
	require.NoError(t, err)
	require.NotEmpty(t, said.Problem)
}

func TestReleasedGuardFileRepeatsItsProof(t *testing.T) {
	r, err := probe.Run(t.Context(), probe.RunOptions{Options: probe.Options{Dir: releasedProject(t)}})
	require.NoError(t, err)
	require.Len(t, r.Guards, 1)
	guard := r.Guards[0]
	require.Equal(t, "TestOneKilo", guard.Name)
	require.Equal(t, report.Proven, guard.Verdict, guard.Detail)
	require.Len(t, guard.Trials, 1)
	require.Contains(t, guard.Trials[0].Defect.Diff, "+\tif grams > 1000 {")
}

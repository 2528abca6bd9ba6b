package kept

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T, keys ...string) Store {
	t.Helper()
	store := Store(filepath.Join(t.TempDir(), "results"))
	for _, key := range keys {
		must(t, store.Save(key, Record{Families: []Family{{Tests: []string{"TestA"}}}}))
	}
	return store
}

func TestOnlyASoundRecordIsLoaded(t *testing.T) {
	store := saved(t, "key", "other")
	file := filepath.Join(string(store), "key")
	sound, err := os.ReadFile(file)
	must(t, err)
	foreign, err := os.ReadFile(filepath.Join(string(store), "other"))
	must(t, err)
	for what, c := range map[string]struct {
		content  []byte
		families int
	}{
		"sound":     {sound, 1},
		"empty":     {nil, 0},
		"truncated": {sound[:len(sound)-1], 0},
		"edited":    {bytes.Replace(sound, []byte("TestA"), []byte("TestB"), 1), 0},
		"renamed":   {foreign, 0},
	} {
		must(t, os.WriteFile(file, c.content, 0o600))
		if got := len(store.Load("key").Families); got != c.families {
			t.Errorf("a record that is %s gives %d families, want %d", what, got, c.families)
		}
	}
}

func TestALinkInTheStoreLeadsNoWriteElsewhere(t *testing.T) {
	store, victim := saved(t, "other"), filepath.Join(t.TempDir(), "victim")
	must(t, os.WriteFile(victim, []byte("mine"), 0o600))
	must(t, os.Symlink(victim, filepath.Join(string(store), "key")))
	must(t, store.Save("key", Record{}))
	if data, _ := os.ReadFile(victim); string(data) != "mine" {
		t.Errorf("the file behind the link holds %q", data)
	}
}

func TestARecordGoesOnceItHasNotBeenUsedForLong(t *testing.T) {
	store, then := saved(t, "used", "unused"), time.Now().Add(-oldest-time.Hour)
	for _, key := range []string{"used", "unused"} {
		must(t, os.Chtimes(filepath.Join(string(store), key), then, then))
	}
	store.Load("used")
	store.Trim()
	if used, unused := store.Load("used"), store.Load("unused"); used.Families == nil || unused.Families != nil {
		t.Errorf("what is left is %v and %v", used, unused)
	}
}

func TestWhatTheSnapshotLacksHasNoDigest(t *testing.T) {
	checkout := t.TempDir()
	must(t, os.Mkdir(filepath.Join(checkout, ".git"), 0o700))
	world := World{Project: lang.Project{
		Checkout: checkout,
		Tree:     memtree.Tree{"dir/a": "a"},
		SideOf:   func(string) model.Side { return model.SourceSide },
	}}
	for name, want := range map[string]bool{
		"dir/a": true, "dir": true, "missing": true, os.DevNull: true, ".git": false, "/proc/uptime": false,
	} {
		if known := world.Digest(Contents(name)) != ""; known != want {
			t.Errorf("that %s has a digest is %t, want %t", name, known, want)
		}
	}
}

func TestWhatARunnerCachesAmongThePackagesIsNotInstalled(t *testing.T) {
	store, modules := saved(t), filepath.Join(t.TempDir(), "node_modules")
	sumWith := func(folder string) string {
		must(t, os.MkdirAll(filepath.Join(modules, folder), 0o700))
		must(t, os.WriteFile(filepath.Join(modules, folder, "index.js"), []byte(folder), 0o600))
		world := World{Project: lang.Project{Checkout: filepath.Dir(modules)}}
		return world.Installed(store, modules)
	}
	first := sumWith("left-pad")
	if sumWith(".vitest-cache") != first {
		t.Error("vitest's cache changes the sum")
	}
	if sumWith("right-pad") == first {
		t.Error("a new package leaves the sum as it was")
	}
}

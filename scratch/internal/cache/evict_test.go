package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestEvictionTakesTheLeastRecentlyUsedFreeSlots(t *testing.T) {
	for _, test := range []struct {
		most limits
		want string
	}{
		{limits{400, 4, 100 * time.Hour}, "0123"},
		{limits{399, 4, 100 * time.Hour}, "013"},
		{limits{400, 2, 100 * time.Hour}, "03"},
		{limits{400, 4, 90 * time.Minute}, "013"},
	} {
		dir := t.TempDir()
		for age := range 4 {
			slot := Slot{Dir: filepath.Join(dir, fmt.Sprint(age))}
			last := time.Now().Add(-time.Duration(age) * time.Hour)
			for _, err := range []error{
				os.Mkdir(slot.Dir, 0o700), slot.Record(100), os.Chtimes(filepath.Join(slot.Dir, "size"), last, last),
			} {
				if err != nil {
					t.Fatal(err)
				}
			}
		}
		inUse, err := tryLock(filepath.Join(dir, "3"))
		if err != nil {
			t.Fatal(err)
		}
		evict(dir, test.most)
		inUse.Close()
		got := ""
		for _, slot := range list(dir) {
			got += filepath.Base(slot.dir)
		}
		if got != test.want {
			t.Errorf("within %v the slots %s are left, want %s", test.most, got, test.want)
		}
	}
}

func TestAFullDiskGetsItsCure(t *testing.T) {
	err := Explain(&os.PathError{Op: "write", Path: "f", Err: syscall.ENOSPC})
	if !strings.Contains(err.Error(), "GUARDPROBE_CACHE") {
		t.Errorf("got %v", err)
	}
}

//go:build unix

package scratch_test

import (
	"cmp"
	"os"
	"os/exec"
	"testing"

	"github.com/guardprobe/guardprobe/scratch"
)

// The benchmarks use the repository in $SCRATCH_BENCH, or else this one:
//
//	SCRATCH_BENCH=REPOSITORY go test ./scratch -run '^$' -bench .
//
// On the machine of docs/performance.md, a repository of 100,000 files takes 0.65 s from opening to a ready, unchanged
// copy, where git status takes 0.19 s. A reset takes 0.27 s for that copy, and 2.2 ms for one of 650 files. Running
// true takes 0.9 ms, confined or not, against 0.8 ms with os/exec.

func ready(b *testing.B) (*scratch.Copy, *scratch.Snapshot) {
	repo, err := scratch.Open(b.Context(), cmp.Or(os.Getenv("SCRATCH_BENCH"), "."))
	check(b, err)
	defer repo.Close()
	s, err := repo.WorkingTree(b.Context())
	check(b, err)
	c, err := repo.NewCopy(b.Context())
	check(b, err)
	check(b, c.Reset(b.Context(), s))
	return c, s
}

func warm(b *testing.B) (*scratch.Copy, *scratch.Snapshot) {
	b.Setenv("GUARDPROBE_CACHE", b.TempDir())
	c, s := ready(b)
	b.Cleanup(func() { check(b, c.Close()) })
	settle()
	check(b, c.Reset(b.Context(), s))
	return c, s
}

func check(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func BenchmarkCopy(b *testing.B) {
	c, s := warm(b)
	b.Run("reset", func(b *testing.B) {
		for b.Loop() {
			check(b, c.Reset(b.Context(), s))
		}
	})
	check(b, c.Close())
	b.Run("open to close", func(b *testing.B) {
		for b.Loop() {
			c, _ := ready(b)
			check(b, c.Close())
		}
	})
	b.Run("git status", func(b *testing.B) {
		for b.Loop() {
			check(b, exec.Command("git", "--no-optional-locks", "-C", os.Getenv("SCRATCH_BENCH"), "status").Run())
		}
	})
}

func BenchmarkRun(b *testing.B) {
	c, _ := warm(b)
	for name, confine := range map[string]bool{"free": false, "confined": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := c.Run(
					b.Context(),
					scratch.Command{
						Args:    []string{"/usr/bin/true"},
						Timeout: 1 << 40,
						Memory:  1 << 30,
						Confine: confine,
					},
				)
				check(b, err)
			}
		})
	}
	b.Run("os/exec", func(b *testing.B) {
		for b.Loop() {
			_, err := exec.Command("/usr/bin/true").CombinedOutput()
			check(b, err)
		}
	})
}

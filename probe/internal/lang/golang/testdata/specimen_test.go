package specimen

import (
	"fmt"
	"log"
	"testing"
)

func TestPass(t *testing.T) { fmt.Print("--- FAIL: TestPass (0.00s)\nno line end") }

func TestFail(t *testing.T) { t.Error("panic: only a word") }

func TestSkip(t *testing.T) { t.Skip("not today") }

func TestRows(t *testing.T) {
	t.Run("same name", func(t *testing.T) {})
	t.Run("same name", func(t *testing.T) { t.Error("second row") })
}

func TestParallel(t *testing.T) {
	failed := make(chan bool)
	t.Run("good", func(t *testing.T) { t.Parallel(); <-failed; t.Log("all is well") })
	t.Run("bad", func(t *testing.T) { t.Parallel(); t.Error("went wrong"); close(failed) })
}

func TestPanic(t *testing.T) {
	t.Run("inner", func(t *testing.T) { panic("in the test") })
}

func TestGoroutine(t *testing.T) {
	go panic("elsewhere")
	select {}
}

func TestFatal(t *testing.T) { log.Fatal("gave up") }

func TestCrowd(t *testing.T) {
	started := make(chan bool)
	t.Run("bystander", func(t *testing.T) { t.Parallel(); close(started); select {} })
	t.Run("culprit", func(t *testing.T) { t.Parallel(); <-started; log.Fatal("gave up") })
}

func TestLater(t *testing.T) {}

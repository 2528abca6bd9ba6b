package plan

import "github.com/aymanbagabas/go-udiff/lcs"

// A Block is a run of statements, in which markers can be put. B is the language's own type for one.
type Block[B any] interface {
	// Digests returns for each statement a text that is equal for those that differ only in layout and comments.
	Digests() []string
	// Shell returns the outermost blocks within a statement, and its digest without them.
	Shell(i int) (string, []B)
	// Mark puts a marker before a statement.
	Mark(i int)
	// MarkGap puts one where statements were removed: before the one at an index, or after the last.
	MarkGap(i int)
}

// MarkBlock marks the innermost statements in which a block differs from its old form.
func MarkBlock[B Block[B]](old, now B) {
	for _, hunk := range lcs.DiffLines(old.Digests(), now.Digests()) {
		count := hunk.ReplEnd - hunk.ReplStart
		if count == 0 {
			now.MarkGap(hunk.ReplStart)
		}
		for i := range count {
			if count == hunk.End-hunk.Start {
				before, oldBlocks := old.Shell(hunk.Start + i)
				after, blocks := now.Shell(hunk.ReplStart + i)
				if before == after && MarkBlocks(oldBlocks, blocks) {
					continue
				}
			}
			now.Mark(hunk.ReplStart + i)
		}
	}
}

// MarkBlocks is [MarkBlock] for each of some pairs. It marks nothing and returns false if the blocks don't pair up.
func MarkBlocks[B Block[B]](old, now []B) bool {
	if len(old) != len(now) {
		return false
	}
	for i := range now {
		MarkBlock(old[i], now[i])
	}
	return true
}

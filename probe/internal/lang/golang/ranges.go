package golang

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// mostRemembered bounds the sites that are kept free for files which an audit may not need. Each costs every recorded
// run a few bytes.
const mostRemembered = 1 << 17

// siteRanges give each file the numbers that its sites had in the copy's earlier audits. Its switched text is then the
// same as before, and Go's build cache has its package.
type siteRanges struct {
	byFile map[string]siteRange
	end    int
}

// A siteRange is the numbers after First, up to First+Count.
type siteRange struct{ First, Count int }

func rangesFile(c *lang.Copy) string { return filepath.Join(c.Store, "sites.json") }

func recallRanges(c *lang.Copy) *siteRanges {
	data, _ := c.ReadFile(rangesFile(c))
	return parseRanges(data)
}

// parseRanges leaves out the ranges that overlap or lie too far out, since a test can write to their file.
func parseRanges(data []byte) *siteRanges {
	r := &siteRanges{byFile: map[string]siteRange{}}
	var kept map[string]siteRange
	if json.Unmarshal(data, &kept) != nil {
		return r
	}
	byFirst := func(x, y string) int { return cmp.Or(cmp.Compare(kept[x].First, kept[y].First), cmp.Compare(x, y)) }
	for _, file := range slices.SortedFunc(maps.Keys(kept), byFirst) {
		if own := kept[file]; own.First >= r.end && own.Count > 0 && own.Count <= mostRemembered-own.First {
			r.byFile[file], r.end = own, own.First+own.Count
		}
	}
	return r
}

// first returns the number after which a file's sites come. No other file has any of them.
func (r *siteRanges) first(file string, count int) int {
	if count > r.byFile[file].Count {
		r.byFile[file] = siteRange{r.end, count}
		r.end += count
	}
	return r.byFile[file].First
}

// keep stores the ranges. Once they have outgrown their bound, the next audit starts again from zero.
func (r *siteRanges) keep(c *lang.Copy) error {
	data, _ := json.Marshal(r.byFile) // Strings and numbers always encode.
	if r.end > mostRemembered {
		data = nil
	}
	return c.Ensure(rangesFile(c), data)
}

package terminal

import (
	"fmt"
	"strings"

	"github.com/guardprobe/guardprobe/report"
)

// withoutEchoes folds the findings of one file that have the same kind and the same output into the first of them.
// One that has an id to approve stays by itself.
func (p *printer) withoutEchoes(findings []report.Finding) (kept []report.Finding) {
	type cause struct {
		kind, file, output string
		level              report.Level
	}
	first, echoes := map[cause]int{}, map[int]int{}
	for _, f := range findings {
		key := cause{string(f.Kind), f.File, f.Output, f.Level}
		isApprovable := p.approvable && f.Level == report.LevelError
		if p.Verbose || f.Output == "" || f.Defect != nil || f.Known || f.Approved || isApprovable {
			kept = append(kept, f)
		} else if i, isEcho := first[key]; isEcho {
			echoes[i]++
		} else {
			first[key] = len(kept)
			kept = append(kept, f)
		}
	}
	for i, n := range echoes {
		headline, rest, _ := strings.Cut(kept[i].Message, "\n")
		more := fmt.Sprintf("The same holds for %d more in this file. --verbose lists them all.", n)
		kept[i].Message = strings.TrimSpace(strings.Join([]string{headline, more, rest}, "\n"))
	}
	return kept
}

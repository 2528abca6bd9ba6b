package terminal

import (
	"fmt"
	"strings"

	"github.com/guardprobe/guardprobe/report"
)

// shownBlind is how many warnings of blind tests are shown one by one. An edit to a shared helper gives dozens.
const shownBlind = 10

func isBlindWarning(f report.Finding) bool {
	return f.Kind == report.KindBlind && f.Level == report.LevelWarning
}

// withoutEchoes folds the findings of one file that have the same kind and the same output into the first of them, and
// so a flood of blind tests. One that has an id to approve stays by itself.
func (p *printer) withoutEchoes(findings []report.Finding) (kept []report.Finding) {
	type cause struct {
		kind, file, output string
		level              report.Level
	}
	first, echoes := map[cause]int{}, map[int]int{}
	blind := 0
	for _, f := range findings {
		if isBlindWarning(f) {
			blind++
		}
	}
	for _, f := range findings {
		mayFold := f.Output != "" && f.Defect == nil || isBlindWarning(f) && blind > shownBlind
		key := cause{string(f.Kind), f.File, f.Output, f.Level}
		if f.Kind == report.KindTestRewritten { // Each may have lost values of its own.
			_, advice, _ := strings.Cut(f.Message, "\n")
			key.output += advice
		}
		isApprovable := p.approvable && f.Level == report.LevelError
		if p.Verbose || !mayFold || f.Known || f.Approved || isApprovable {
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

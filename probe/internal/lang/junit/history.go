package junit

import (
	"fmt"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// OldFiles refuses a change to a file that may hold both tests and guarded code: that file would keep its new form
// among old ones, and the test would judge a program that never existed.
func (l *language) OldFiles(change lang.Change, changed []string) (inject.Defect, error) {
	for _, file := range changed {
		if l.mixed(file, change.Base) {
			return inject.Defect{}, fmt.Errorf("%s may hold guarded code beside its tests, and a file is undone whole or not "+
				"at all; move the test to a test folder, or list the file under `tests:` if it holds nothing else", file)
		}
	}
	return lang.PutBack(l.Tree, change)
}

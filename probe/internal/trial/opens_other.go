//go:build !linux

package trial

// A Lookout can tell nothing on this system.
type Lookout struct{}

func newLookout(string, []string) *Lookout { return &Lookout{} }

// Close has nothing to end.
func (*Lookout) Close() {}

// During only does the work.
func (*Lookout) During(work func()) (files []string, whole bool) {
	work()
	return nil, false
}

//go:build !linux

package trial

// openedDuring can tell nothing on this system.
func openedDuring(string, []string, func()) (files []string, whole bool) { return nil, false }

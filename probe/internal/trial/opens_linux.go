package trial

import (
	"bytes"
	"encoding/binary"
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A Lookout sees which files in some folders any process opens. It calls inotify directly, since fsnotify does not
// offer this event.
type Lookout struct {
	queue   int // Negative if the system gave none.
	root    string
	folders []string
	watched map[int]string // Nil once a folder may have been replaced.
}

func newLookout(root string, folders []string) *Lookout {
	queue, _ := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	return &Lookout{queue: queue, root: root, folders: folders}
}

// Close ends the watch.
func (l *Lookout) Close() { _ = unix.Close(l.queue) }

// During does some work, and returns the files that were opened meanwhile. whole is false if it could not tell all.
func (l *Lookout) During(work func()) (files []string, whole bool) {
	l.take()
	ready := l.watched != nil || l.watch()
	work()
	files, whole = l.take()
	return files, ready && whole
}

func (l *Lookout) watch() bool {
	watched := map[int]string{}
	for _, folder := range l.folders {
		watch, err := unix.InotifyAddWatch(l.queue, filepath.Join(l.root, folder), unix.IN_OPEN|unix.IN_MOVE_SELF)
		if err != nil {
			return false
		}
		watched[watch] = folder
	}
	l.watched = watched
	return true
}

// take empties the queue.
func (l *Lookout) take() (files []string, whole bool) {
	whole = true
	events, replaced := bytes.NewBuffer(drain(l.queue)), false
	for events.Len() > 0 {
		var event unix.InotifyEvent
		if err := binary.Read(events, binary.NativeEndian, &event); err != nil {
			return files, false
		}
		name := bytes.TrimRight(events.Next(int(event.Len)), "\x00")
		whole = whole && event.Mask&unix.IN_Q_OVERFLOW == 0
		replaced = replaced || event.Mask&(unix.IN_IGNORED|unix.IN_MOVE_SELF) != 0
		if event.Mask == unix.IN_OPEN {
			files = append(files, path.Join(l.watched[int(event.Wd)], string(name)))
		}
	}
	if replaced || !whole {
		l.watched = nil
	}
	return files, whole
}

func drain(queue int) (events []byte) {
	chunk := make([]byte, 64<<10)
	for {
		n, err := unix.Read(queue, chunk)
		if err != nil {
			return events
		}
		events = append(events, chunk[:n]...)
	}
}

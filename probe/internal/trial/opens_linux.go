package trial

import (
	"bytes"
	"encoding/binary"
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// openedDuring returns the files in some folders under a root that any process opens during some work.
// It calls inotify directly, since fsnotify does not offer this event.
func openedDuring(root string, folders []string, work func()) (files []string, whole bool) {
	queue, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, false
	}
	defer unix.Close(queue)
	watched := map[int]string{}
	for _, folder := range folders {
		watch, err := unix.InotifyAddWatch(queue, filepath.Join(root, folder), unix.IN_OPEN)
		if err != nil {
			return nil, false
		}
		watched[watch] = folder
	}
	work()
	whole = true
	events := bytes.NewBuffer(drain(queue))
	for events.Len() > 0 {
		var event unix.InotifyEvent
		if err := binary.Read(events, binary.NativeEndian, &event); err != nil {
			return files, false
		}
		name := bytes.TrimRight(events.Next(int(event.Len)), "\x00")
		whole = whole && event.Mask&unix.IN_Q_OVERFLOW == 0
		if event.Mask == unix.IN_OPEN {
			files = append(files, path.Join(watched[int(event.Wd)], string(name)))
		}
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

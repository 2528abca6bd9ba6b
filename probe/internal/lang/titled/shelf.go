package titled

import (
	"cmp"
	"sync"
)

// A Shelf keeps the files that have been read. The zero Shelf is empty, and it is safe for concurrent use.
type Shelf struct {
	mu    sync.Mutex
	files map[string]*File
}

// Fill reads, in one call, those of some files that it lacks. read gives nil for one that does not parse. The runner
// decides whether such a file is broken, so it stands as one test.
func (s *Shelf) Fill(paths []string, read func(paths []string) ([]*File, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var lacking []string
	for _, path := range paths {
		if s.files[path] == nil {
			lacking = append(lacking, path)
		}
	}
	if lacking == nil {
		return nil
	}
	if s.files == nil {
		s.files = map[string]*File{}
	}
	files, err := read(lacking)
	for i, file := range files {
		s.files[lacking[i]] = cmp.Or(file, Unread())
	}
	return err
}

// File returns a file that has been read, or an empty one.
func (s *Shelf) File(path string) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.files[path], &File{})
}

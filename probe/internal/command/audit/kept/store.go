// Package kept holds the results of earlier audits, and tells whether what they rest on has changed.
package kept

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// The bounds of a store. Past them, the records that were used least recently go.
const (
	oldest    = 30 * 24 * time.Hour
	mostBytes = 512 << 20
)

// A Store is a folder of records, each under a key that stands for all that its tests were built from. Nothing in it
// depends on where the checkout is.
type Store string

// A Record is what is kept of one group of tests.
type Record struct {
	Families []Family
	Suspects []model.Uncollected // Each never runs, unless a file outside the group's build refers to it.

	// What a Ledger has shown. All of the record rests on it.
	Inputs []model.Input
	Digest string
	Hints  map[string]byte
}

// A Family is some tests that are kept together or not at all, since a finding on one may stand for the others.
type Family struct {
	Tests  []string // The ids of the top-level ones.
	Inputs []model.Input
	Digest string // Of what those inputs gave.
	judge.Result
}

// seal binds a record's bytes to its key, so that neither a damaged file nor a renamed one is taken.
func seal(key string, data []byte) []byte {
	return fmt.Appendf(nil, "%x", sha256.Sum256(slices.Concat([]byte(key), data)))
}

// Load returns the record under a key, or the zero record if there is no sound one.
func (s Store) Load(key string) (record Record) {
	file := filepath.Join(string(s), key)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes {
		return Record{}
	}
	content, _ := os.ReadFile(file)
	sealed, data, _ := bytes.Cut(content, []byte("\n"))
	if !bytes.Equal(sealed, seal(key, data)) || json.Unmarshal(data, &record) != nil {
		return Record{}
	}
	_ = os.Chtimes(file, time.Now(), time.Now()) // If that fails, the record only goes sooner.
	return record
}

// Save puts a record under a key, in one step.
func (s Store) Save(key string, record Record) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	file := filepath.Join(string(s), key)
	// A link must not lead the write elsewhere.
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		if err := os.RemoveAll(file); err != nil {
			return err
		}
	}
	return session.WriteFile(file, slices.Concat(seal(key, data), []byte("\n"), data))
}

// Trim brings the store within its bounds, as far as it can.
func (s Store) Trim() {
	if info, err := os.Lstat(string(s)); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(string(s))
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		total += file.Size()
		if total > mostBytes || time.Since(file.ModTime()) > oldest {
			_ = os.Remove(filepath.Join(string(s), file.Name()))
		}
	}
}

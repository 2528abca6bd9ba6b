package audit

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// mostRemembered bounds the tests whose witnesses are kept. Past it, only the latest audit's are.
const mostRemembered = 100_000

// A memory holds, by test id, the witnesses of earlier audits. They are only the first defects to be tried, and only
// while the test and the code that it reaches are unchanged, so a report does not depend on what is remembered.
type memory struct {
	file    string
	old     map[string]remembered
	digests lang.Memo[string, [sha256.Size]byte]

	mu  sync.Mutex
	new map[string]remembered
}

type remembered struct {
	Inputs    string
	Witnesses []witness
}

// A witness names a defect.
type witness struct {
	model.Place
	Kind, Edits string
	Payload     model.Payload
}

func recall(repo *scratch.Repo) *memory {
	m := &memory{new: map[string]remembered{}}
	if cache, err := repo.CacheDir(); err == nil {
		m.file = filepath.Join(cache, "witnesses", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(repo.Root))))
	}
	if data, err := os.ReadFile(m.file); err != nil || json.Unmarshal(data, &m.old) != nil {
		m.old = nil
	}
	return m
}

// inputsOf returns a digest of the files that hold a test, its checks and its leads.
func (m *memory) inputsOf(tree inject.Tree, start Start) string {
	files := map[string]bool{start.Guard.File: true}
	for _, check := range start.Guard.Profile.Checks {
		files[check.File] = true
	}
	for _, lead := range start.Leads {
		files[lead.File] = true
	}
	hash := sha256.New()
	for _, file := range slices.Sorted(maps.Keys(files)) {
		digest, _ := m.digests.Get(file, func() ([sha256.Size]byte, error) {
			data, err := tree.ReadFile(file)
			return sha256.Sum256(data), err
		})
		hash.Write(digest[:])
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

func witnessOf(c model.Candidate) witness {
	edits := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, c.Edits().Edits)))
	return witness{Place: c.Place, Kind: c.Kind, Edits: edits, Payload: c.Payload}
}

// witnesses finds a test's remembered witnesses among its leads.
func (m *memory) witnesses(id, inputs string, leads []model.Lead) (found []model.Candidate) {
	if m.old[id].Inputs != inputs {
		return nil
	}
	for _, old := range m.old[id].Witnesses {
		for _, lead := range leads {
			candidate := model.Candidate{Mutant: lead.Mutant, Payload: old.Payload, Written: lead.Written}
			if lead.Place == old.Place && lead.Kind == old.Kind && witnessOf(candidate) == old {
				found = append(found, candidate)
				break
			}
		}
	}
	return found
}

func (m *memory) keep(id, inputs string, witnesses []model.Candidate) {
	kept := remembered{Inputs: inputs}
	for _, candidate := range witnesses {
		kept.Witnesses = append(kept.Witnesses, witnessOf(candidate))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.new[id] = kept
}

func (m *memory) save() {
	if len(m.new) == 0 || m.file == "" {
		return
	}
	for id, old := range m.old {
		if _, replaced := m.new[id]; !replaced && len(m.old) < mostRemembered {
			m.new[id] = old
		}
	}
	if data, err := json.Marshal(m.new); err == nil {
		_ = session.WriteFile(m.file, data) // Without it, the next audit only takes longer.
	}
}

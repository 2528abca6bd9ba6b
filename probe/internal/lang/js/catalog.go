package js

import (
	"cmp"
	"sort"
	"sync"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/js/mutate"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A catalog makes each defect once, when a run has shown that it suits its site.
type catalog struct {
	files []*mutate.File // In the order of their sites.

	mu   sync.Mutex
	seen map[int]mutate.Types
	made map[[2]int]*model.Mutant // By site and variant.
}

// A handle switches a defect on.
type handle struct {
	mutate.Mutant
	site int
}

func newCatalog(files []*mutate.File) *catalog {
	return &catalog{files: files, seen: map[int]mutate.Types{}, made: map[[2]int]*model.Mutant{}}
}

// at notes that a site had values of some types, and returns its defects for those.
func (c *catalog) at(number int, types mutate.Types) []*model.Mutant {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seen[number] |= types
	return c.suiting(number, types)
}

// all returns the defects that suit the types that have been seen.
func (c *catalog) all() (mutants []*model.Mutant) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, file := range c.files {
		for number := file.First; number < file.First+len(file.Sites); number++ {
			types, ran := c.seen[number]
			if !ran {
				types = mutate.Number // Adding one spoils most other values too.
			}
			mutants = append(mutants, c.suiting(number, types)...)
		}
	}
	return mutants
}

// suiting leaves out the defects that work by chance, since they are no witness that anyone could repeat.
func (c *catalog) suiting(number int, types mutate.Types) (mutants []*model.Mutant) {
	i := sort.Search(len(c.files), func(i int) bool { return c.files[i].First+len(c.files[i].Sites) > number })
	if i == len(c.files) || number < c.files[i].First {
		return nil
	}
	file := c.files[i]
	site := file.Sites[number-file.First]
	for _, m := range file.Mutants(number-file.First, types) {
		if m.Varies {
			continue
		}
		key := [2]int{number, m.Variant}
		if c.made[key] == nil {
			c.made[key] = &model.Mutant{
				Place:  model.Place{File: file.Path, Line: site.Line},
				Kind:   m.Kind,
				Rank:   m.Rank,
				Scope:  cmp.Or(site.Scope, file.Path),
				Text:   m.Text,
				Number: m.Number,
				Handle: handle{m, number},
				Defect: func(payload model.Payload) inject.Defect { return m.Defect(payload.Value) },
			}
		}
		mutants = append(mutants, c.made[key])
	}
	return mutants
}

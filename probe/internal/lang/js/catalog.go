package js

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/js/mutate"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A catalog makes each defect once, when it is first asked for.
type catalog struct {
	files []*mutate.File // In the order of their sites.

	mu   sync.Mutex
	made map[[2]int]*model.Mutant // By site and variant.
}

// A handle switches a defect on.
type handle struct {
	mutate.Mutant
	site int
}

func newCatalog(files []*mutate.File) *catalog {
	return &catalog{files: files, made: map[[2]int]*model.Mutant{}}
}

// all returns the defects that suit any value, and the telling ones of those that suit only some.
func (c *catalog) all() (mutants []*model.Mutant) {
	for _, file := range c.files {
		for i := range file.Sites {
			for _, m := range c.suiting(file.First+i, ^mutate.Types(0)) {
				if !m.Typed || m.Rank <= model.RankTelling {
					mutants = append(mutants, m)
				}
			}
		}
	}
	return mutants
}

// suiting returns the defects of a site for values of some types. Those that work by chance are no witness, and are
// left out.
func (c *catalog) suiting(number int, types mutate.Types) (mutants []*model.Mutant) {
	i := sort.Search(len(c.files), func(i int) bool { return c.files[i].First+len(c.files[i].Sites) > number })
	if i == len(c.files) || number < c.files[i].First {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	file := c.files[i]
	site := file.Sites[number-file.First]
	untyped := file.Mutants(number-file.First, 0)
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
				Typed:  !slices.ContainsFunc(untyped, func(other mutate.Mutant) bool { return other.Variant == m.Variant }),
				Handle: handle{m, number},
				Defect: func(payload model.Payload) inject.Defect { return m.Defect(payload.Value) },
			}
		}
		mutants = append(mutants, c.made[key])
	}
	return mutants
}

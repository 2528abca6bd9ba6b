package search

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var wordPart = regexp.MustCompile(`[A-Z]?[a-z]{3,}|[A-Z]{3,}`)

// partsOf returns the words within some names, such as "display" and "redacted" for DisplayRedacted.
func partsOf(names ...string) (parts []string) {
	for _, part := range wordPart.FindAllString(strings.Join(names, " "), -1) {
		parts = append(parts, strings.TrimSuffix(strings.ToLower(part), "s"))
	}
	return slices.Compact(slices.Sorted(slices.Values(parts)))
}

// survey notes how many functions the test runs, and how much each of their lines has to do with what sets it apart:
// the words of its title, and less so those of its code. A word counts for little if many of the lines have it.
func (s *Search) survey() {
	const fewLines = 6
	weights, title := map[string]float64{}, partsOf(s.profile.Name)
	for name := range s.profile.Direct {
		for _, part := range partsOf(name) {
			weights[part] = 1
		}
	}
	for _, part := range title {
		weights[part] += 2
	}
	lines, spread, functions := map[model.Place][]string{}, map[string]float64{}, map[[2]string]bool{}
	for _, lead := range s.Leads {
		if lead.First > 0 && !isReserve(lead) {
			functions[[2]string{lead.File, lead.Scope}] = true
		}
		if _, isKnown := lines[lead.Place]; isKnown {
			continue
		}
		lines[lead.Place] = partsOf(s.Words(lead.Place)...)
		for _, part := range lines[lead.Place] {
			spread[part]++
		}
	}
	s.topics, s.Coverage.Functions = map[model.Place]float64{}, len(functions)
	isTelling := func(part string) bool { return spread[part] <= fewLines && slices.Contains(title, part) }
	for place, parts := range lines {
		for _, part := range parts {
			s.topics[place] += weights[part] / spread[part]
		}
		if slices.ContainsFunc(parts, isTelling) {
			s.Coverage.Topical = append(s.Coverage.Topical, place)
		}
	}
}

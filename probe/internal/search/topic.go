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

// topicality says how much each line of some leads has to do with what sets a test apart: the words of its title, and
// less so those of its code. A word counts for little if many of the lines have it.
func topicality(profile *model.Profile, leads []model.Lead, words func(model.Place) []string) map[model.Place]float64 {
	weights := map[string]float64{}
	for name := range profile.Direct {
		for _, part := range partsOf(name) {
			weights[part] = 1
		}
	}
	for _, part := range partsOf(profile.Name) {
		weights[part] += 2
	}
	lines, spread := map[model.Place][]string{}, map[string]float64{}
	for _, lead := range leads {
		if _, isKnown := lines[lead.Place]; isKnown {
			continue
		}
		lines[lead.Place] = partsOf(words(lead.Place)...)
		for _, part := range lines[lead.Place] {
			spread[part]++
		}
	}
	scores := map[model.Place]float64{}
	for place, parts := range lines {
		for _, part := range parts {
			scores[place] += weights[part] / spread[part]
		}
	}
	return scores
}

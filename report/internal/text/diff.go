package text

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// A Change is one added or removed line of a diff.
type Change struct {
	Place string // file:line on the first line of a run of changes, else empty.
	Sign  byte   // '+' or '-'.
	Text  string // Without indentation.
}

// Changes returns the lines that a diff adds and removes. Those of code come first, since few may be shown.
func Changes(diff string) []Change {
	files, _, _ := gitdiff.Parse(strings.NewReader(diff))
	slices.SortStableFunc(files, func(a, b *gitdiff.File) int { return remoteness(a) - remoteness(b) })
	var changes []Change
	for _, file := range files {
		name := FileName(file, diff)
		if len(file.TextFragments) == 0 {
			changes = append(changes, Change{name, '-', "(the file as a whole)"})
		}
		for _, fragment := range file.TextFragments {
			at, inRun := int(fragment.OldPosition), false
			for _, line := range fragment.Lines {
				if line.Op != gitdiff.OpContext {
					change := Change{Sign: line.Op.String()[0], Text: strings.TrimSpace(line.Line)}
					if !inRun {
						change.Place = Place(name, at)
					}
					changes = append(changes, change)
				}
				inRun = line.Op != gitdiff.OpContext
				if line.Old() {
					at++
				}
			}
		}
	}
	return changes
}

// longestTelling is the most changed lines of a file that somebody is likely to have written.
const longestTelling = 500

// remoteness is higher for a file whose changes say less about what a test missed.
func remoteness(file *gitdiff.File) int {
	var changed int64
	for _, fragment := range file.TextFragments {
		changed += fragment.LinesAdded + fragment.LinesDeleted
	}
	switch extension := path.Ext(cmp.Or(file.NewName, file.OldName)); {
	case slices.Contains([]string{".md", ".rst", ".adoc"}, extension):
		return 2
	case slices.Contains([]string{".json", ".lock", ".mod", ".sum", ".toml", ".yaml", ".yml"}, extension):
		return 1
	case changed > longestTelling:
		return 1
	}
	return 0
}

// FileName returns the path that a file of a diff names. Without git's headers the parser leaves the prefix on.
func FileName(file *gitdiff.File, diff string) string {
	name := file.NewName
	if file.IsDelete {
		name = file.OldName
	}
	if len(name) > 2 && (name[:2] == "a/" || name[:2] == "b/") && !strings.Contains(diff, "/"+name) {
		return name[2:]
	}
	return name
}

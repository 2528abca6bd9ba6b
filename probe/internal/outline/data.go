package outline

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Bounds on the defects in the files that one test reads.
const (
	mostFiles    = 8
	mostLines    = 24
	mostLiterals = 12
	largestFile  = 1 << 20
)

var (
	firstWord = regexp.MustCompile(`[A-Za-z0-9]+`)
	lastWord  = regexp.MustCompile(`([A-Za-z0-9]+)[^A-Za-z0-9]*$`)
)

// A dataFile collects the defects of one file that a test reads.
type dataFile struct {
	path  string
	data  []byte
	leads []model.Lead
}

// DataLeads returns defects for guarded files that a test reads: what it spells out is planted or spoiled, lines are
// changed or dropped, and the file is emptied. left counts the files, lines and texts that a cap left out.
func DataLeads(tree inject.Tree, files, literals []string, isCode func(string) bool) (leads []model.Lead, left int) {
	var distinct []string
	for _, literal := range literals {
		if len(strings.TrimSpace(literal)) > 1 && !slices.Contains(distinct, literal) {
			distinct = append(distinct, literal)
		}
	}
	for i, name := range files {
		data, err := tree.ReadFile(name)
		if err != nil || len(data) > largestFile || i >= mostFiles {
			left++
			continue
		}
		f := &dataFile{path: name, data: data}
		left += max(0, len(distinct)-mostLiterals)
		for _, literal := range distinct[:min(len(distinct), mostLiterals)] {
			f.addLiteral(literal, isCode(name))
		}
		if !isCode(name) && len(data) > 0 {
			f.add(model.FileEmptied, 3, inject.Edit{End: len(data)})
			left += f.addLines()
		}
		leads = append(leads, f.leads...)
	}
	return leads, left
}

// NamedFiles returns the files of a tree whose paths, or the ends of them, a test spells out or has a pattern for.
func NamedFiles(tree lang.Tree, profile *model.Profile) []string {
	paths := lang.Where(profile.Literals, func(text string) bool { return !strings.Contains(text, "\n") })
	for _, text := range paths {
		paths = append(paths, strings.Fields(text)...) // It may be a command line.
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	return lang.Where(tree.Paths(), func(file string) bool {
		return slices.ContainsFunc(paths, func(text string) bool { return spells(text, file, path.Dir(profile.File)) })
	})
}

// Removals returns defects for a test that may only ask whether some files are there.
func Removals(files []string) (leads []model.Lead) {
	for i, file := range files {
		if len(leads) < mostFiles && !slices.Contains(files[:i], file) {
			f := &dataFile{path: file}
			f.add(model.FileRemoved, 3, inject.Edit{Delete: true})
			leads = append(leads, f.leads...)
		}
	}
	return leads
}

func (f *dataFile) add(kind string, rank int, edits ...inject.Edit) {
	for i := range edits {
		edits[i].File = f.path
	}
	mutant := &model.Mutant{
		Place:  model.Place{File: f.path, Line: 1 + bytes.Count(f.data[:edits[0].Start], []byte("\n"))},
		Kind:   kind,
		Rank:   rank,
		Defect: func(model.Payload) inject.Defect { return inject.Defect{Kind: kind, Edits: edits} },
	}
	f.leads = append(f.leads, model.Lead{Mutant: mutant, Written: true, Reserve: true})
}

// addLiteral spoils a text where the file has it, and plants it where the file has not. In code, changing the last
// word and planting in a comment are the likeliest to leave it compiling.
func (f *dataFile) addLiteral(literal string, isCode bool) {
	var edits []inject.Edit
	word := lastWord.FindStringSubmatchIndex(literal)
	for at := 0; word != nil; at += len(literal) {
		i := bytes.Index(f.data[at:], []byte(literal))
		if i < 0 {
			break
		}
		at += i
		edits = append(edits, f.bumped(at+word[3]-1))
	}
	if edits != nil {
		f.add(model.TextChanged, 1, edits...)
		return
	}
	switch {
	case !isCode:
	case path.Ext(f.path) == ".py":
		literal = "# " + strings.ReplaceAll(literal, "\n", " ")
	default:
		literal = "/* " + strings.ReplaceAll(literal, "*/", "") + " */"
	}
	f.add(model.TextPlanted, 1, inject.Edit{Start: len(f.data), End: len(f.data), Text: "\n" + literal + "\n"})
}

// bumped replaces a letter or a digit by another.
func (f *dataFile) bumped(at int) inject.Edit {
	next := f.data[at] + 1
	if strings.IndexByte("9zZ", f.data[at]) >= 0 {
		next = f.data[at] - 1
	}
	return inject.Edit{Start: at, End: at + 1, Text: string(next)}
}

// addLines changes and drops lines that are spread over the file, and returns how many it passed over.
func (f *dataFile) addLines() (left int) {
	stride := 1 + bytes.Count(f.data, []byte("\n"))/mostLines
	at := 0
	for n, line := range slices.Collect(bytes.Lines(f.data)) {
		if n%stride != 0 {
			left++
		} else if word := lastWord.FindSubmatchIndex(line); word != nil {
			f.add(model.TextChanged, 2, f.bumped(at+word[3]-1))
			f.add(model.TextChanged, 4, f.bumped(at+firstWord.FindIndex(line)[0]))
			f.add(model.LineDropped, 4, inject.Edit{Start: at, End: at + len(line)})
		}
		at += len(line)
	}
	return left
}

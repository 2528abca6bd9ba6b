package inject

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxPlaces is how many of an ambiguous anchor's places a message names.
const maxPlaces = 5

// Replace returns the defect that replaces the one occurrence of find in a file.
// Line ends in find match those of the file, whichever they are, and the replacement takes the file's.
func Replace(tree Tree, file, find, replace string) (Defect, error) {
	f, err := openText(tree, file)
	if err != nil {
		return Defect{}, err
	}
	find, replace = withLineEnd(find, "\n"), withLineEnd(replace, "\n")
	text := withLineEnd(string(f.Data), "\n")
	at, err := onlyMatch(text, find)
	if err != nil {
		return Defect{}, fmt.Errorf("%s: %w", file, err)
	}
	if find == replace {
		return Defect{}, fmt.Errorf("%s: the edit changes nothing; make replace differ from find", file)
	}
	start := advance(f.Data, 0, at)
	edit := Edit{
		File:  f.Path,
		Start: start,
		End:   advance(f.Data, start, len(find)),
		Text:  withLineEnd(replace, lineEnd(f.Data, start)),
	}
	return Defect{Kind: "edit", Edits: []Edit{edit}}, nil
}

// openText opens a file for an edit in UTF-8, which would be mere noise in a UTF-16 file.
func openText(tree Tree, file string) (File, error) {
	f, err := openExisting(tree, file, true)
	if err == nil && (bytes.HasPrefix(f.Data, []byte("\xFF\xFE")) || bytes.HasPrefix(f.Data, []byte("\xFE\xFF"))) {
		err = fmt.Errorf("%s: the file is in UTF-16; state the defect as a patch made with git diff --binary", file)
	}
	return f, err
}

// onlyMatch returns the offset of find in text. Matches that overlap count as several.
func onlyMatch(text, find string) (int, error) {
	if find == "" {
		return 0, fmt.Errorf("find is empty; give the text to replace")
	}
	first := strings.Index(text, find)
	if first < 0 {
		return 0, fmt.Errorf(
			"%.200q is not in the file%s; copy find from the file as it is now", find, nearMiss(text, find),
		)
	}
	var lines []int
	for at := first; len(lines) <= maxPlaces; {
		lines = append(lines, strings.Count(text[:at], "\n"))
		next := strings.Index(text[at+1:], find)
		if next < 0 {
			break
		}
		at += 1 + next
	}
	if len(lines) > 1 {
		return 0, fmt.Errorf(
			"%.200q matches more than once, on %s; add nearby text to find until it matches once", find,
			lineList(lines),
		)
	}
	return first, nil
}

func nearMiss(text, find string) string {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	if core := squeeze(find); core != "" && strings.Contains(squeeze(text), core) {
		return ", though it is with other spaces, tabs or line breaks"
	}
	return ""
}

// lineList names lines, given by their ascending indexes from zero.
func lineList(indexes []int) string {
	var names []string
	for _, i := range indexes[:min(len(indexes), maxPlaces)] {
		names = append(names, strconv.Itoa(i+1))
	}
	names = slices.Compact(names)
	if len(indexes) > maxPlaces {
		names = append(names, "...")
	}
	if len(names) == 1 {
		return "line " + names[0]
	}
	return "lines " + strings.Join(names, ", ")
}

// advance returns the offset n bytes after at, where a CRLF counts as one byte.
func advance(data []byte, at, n int) int {
	for range n {
		if data[at] == '\r' && at+1 < len(data) && data[at+1] == '\n' {
			at++
		}
		at++
	}
	return at
}

// Append returns the defect that adds text to the end of a file, on a line of its own and with the file's line ends.
func Append(tree Tree, file, text string) (Defect, error) {
	f, err := openText(tree, file)
	if err != nil {
		return Defect{}, err
	}
	if text == "" {
		return Defect{}, fmt.Errorf(
			"%s: the text to append is empty; give the text that the guard should object to",
			file,
		)
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if body := bytes.TrimPrefix(f.Data, []byte(byteOrderMark)); !startsLine(body, len(body)) {
		text = "\n" + text
	}
	end := len(f.Data)
	return Defect{
		Kind:  "append",
		Edits: []Edit{{File: f.Path, Start: end, End: end, Text: withLineEnd(text, lineEnd(f.Data, end))}},
	}, nil
}

// Create returns the defect that adds a new file which holds exactly text.
func Create(tree Tree, file, text string) (Defect, error) {
	f, err := open(tree, file, false)
	if err != nil {
		return Defect{}, err
	}
	if !f.Absent {
		return Defect{}, fmt.Errorf("%s: the file exists already; choose a new name, or use edit or append", file)
	}
	if err := checkFolders(tree, f.Path); err != nil {
		return Defect{}, err
	}
	return Defect{Kind: "create", Edits: []Edit{{File: f.Path, Text: text}}}, nil
}

// Delete returns the defect that removes one file. A link is removed itself, not its target.
func Delete(tree Tree, file string) (Defect, error) {
	f, err := openExisting(tree, file, false)
	if err != nil {
		return Defect{}, err
	}
	return Defect{Kind: "delete", Edits: []Edit{{File: f.Path, Delete: true}}}, nil
}

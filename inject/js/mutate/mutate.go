// Package mutate generates defects for JavaScript, TypeScript and JSX, and one version of each file that holds them
// all behind a switch, on the same lines.
//
// The source has no types to go by, so a site's defects depend on the values that it was seen to have.
//
// The switchable file expects a global __gp with these methods, where n is a site's number:
//
//	load(path), loaded()  // The file's top level starts, and ends.
//	at(n)                 // Counts a step, and reports whether the site's own code is to be left out.
//	v(n, value)           // Returns the value, or what the active switch's function makes of it.
//	p(n, value)           // Counts a step, and hands a parameter to the active switch's function.
//	b(n, x, operator, y)  // Counts a step, and applies the operator or the active switch's function.
//	id(value)             // Returns the value.
package mutate

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // For the scripts.
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/js"
)

// SpliceScript declares the class Splice, with which a parser script adds text to a file and moves no line.
//
//go:embed splice.js
var SpliceScript string

//go:embed sites.js
var sitesScript string

// A File is the sites of one source file.
type File struct {
	Path     string
	Switched string              // Its text with a switch at each site.
	First    int                 // The number of its first site. The others follow.
	Sites    []Site              // In the order of the source.
	Uses     map[string][]string // The names that each scope mentions.

	text string
}

// A Site is a statement or an expression where defects can go.
type Site struct {
	Line  int
	Scope string // The top-level declaration that holds it, or Class.member. Empty if there is none.
	place
}

type place struct {
	Form          form
	From, To      int
	Code          string // What stands for the site in a defect's text, if that is not its source.
	Before, After string // What a replacement needs around it.
	Literal       string // The kind of its node, if that may be a literal.
	Simple        bool   // The code needs no parentheses as an operand.
	Tight         bool   // The site is an operand itself.
	Body          bool   // The site is an arrow function's body.
	Declared      bool   // The site is a call that gives a top-level declaration its value.
}

// Files finds the sites of the sources, and numbers them from 1. It leaves out a file that does not parse.
func Files(ctx context.Context, parser js.Parser, sources []js.Source) ([]*File, error) {
	var files []*File
	if err := parser.Run(ctx, SpliceScript+sitesScript, sources, &files); err != nil {
		return nil, err
	}
	for i, f := range files {
		if f != nil {
			f.text = sources[i].Text
		}
	}
	return slices.DeleteFunc(files, func(f *File) bool { return f == nil }), nil
}

// A Mutant is one generated defect.
type Mutant struct {
	Kind         string // The operator's name.
	Rank         int    // Lower is likelier to be noticed, and says more when it is not.
	Variant      int    // Tells the mutants of one site apart.
	Text, Number bool   // Whether it takes a payload: a string to plant, or a whole number to return.
	Varies       bool   // It makes a result differ from call to call.

	file *File
	site Site
	text string
}

// Mutants returns the defects of the site at an index that suit the types that it was seen to have.
func (f *File) Mutants(index int, seen Types) []Mutant {
	var mutants []Mutant
	site := f.Sites[index]
	if known, ok := literals[site.Literal]; ok {
		seen = known
	}
	for i, v := range variantsOf(site.place) {
		if (v.types == anyType || v.types&seen != 0) && v.text != f.text[site.From:site.To] {
			mutants = append(mutants, Mutant{
				Kind: v.kind, Rank: v.rank, Variant: i, file: f, site: site, text: v.text, Varies: strings.Contains(v.text, random),
				Text: strings.Contains(v.text, someText), Number: strings.Contains(v.text, someNumber),
			})
		}
	}
	return mutants
}

// Defect returns the mutant as an edit that moves no line. An empty payload is the default one.
func (m Mutant) Defect(payload string) inject.Defect {
	edit := m.edit(payload)
	lost := strings.Count(m.file.text[edit.Start:edit.End], "\n") - strings.Count(edit.Text, "\n")
	edit.Text += strings.Repeat("\n", max(0, lost))
	return inject.Defect{Kind: m.Kind, Edits: []inject.Edit{edit}}
}

func (m Mutant) edit(payload string) inject.Edit {
	s := m.site
	old := m.file.text[s.From:s.To]
	text := m.spelled(payload, s.operand(old))
	if n, err := strconv.Atoi(old); err == nil && m.text == "$ + 1" && strconv.Itoa(n) == old && n < 1<<30 {
		text = strconv.Itoa(n + 1)
	}
	switch {
	case s.Form == formOperator && m.file.text[s.To] != ' ':
		text = " " + text + " "
	case s.Tight && strings.ContainsAny(text, " -!"), s.Body && text[0] == '{',
		s.Form == formConstant && m.file.text[s.To:min(s.To+1, len(m.file.text))] == ".":
		text = "(" + text + ")"
	case s.From > 0 && s.From < s.To && isLetter(m.file.text[s.From-1]):
		text = " " + text
	}
	return inject.Edit{File: m.file.Path, Start: s.From, End: s.To, Text: s.Before + text + s.After}
}

// A Switch is what the global __gp does at one site.
type Switch struct {
	Skip     bool   `json:"skip"`     // The site's own code is left out.
	Function string `json:"function"` // The source of a function of the site's value, or of an operator's operands.
}

// Switch returns the setting that does just what the edit would do.
func (m Mutant) Switch(payload string) Switch {
	text := m.spelled(payload, "$")
	switch m.site.Form {
	case formOperator:
		return Switch{Function: "(x, y) => x " + text + " y"}
	case formDecorator:
		return Switch{Skip: true, Function: "() => () => {}"}
	case formEntry, formParameter, formStatement, formThrow:
		return Switch{Skip: m.site.Form != formParameter, Function: "($) => { " + text + " }"}
	}
	return Switch{Skip: m.site.Form == formWrapper || !strings.Contains(m.text, "$"), Function: "($) => (" + text + ")"}
}

func (m Mutant) spelled(payload, operand string) string {
	number := "0"
	if _, err := strconv.Atoi(payload); err == nil {
		number = payload
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(cmp.Or(payload, "x")) // A string always encodes.
	quotedPayload := strings.TrimSpace(quoted.String())
	return strings.NewReplacer("$", operand, someText, quotedPayload, someNumber, number).Replace(m.text)
}

func (p place) operand(source string) string {
	if p.Code != "" {
		return p.Code
	}
	if p.Simple {
		return source
	}
	return "(" + source + ")"
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }

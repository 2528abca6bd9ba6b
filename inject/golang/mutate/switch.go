package mutate

import (
	"cmp"
	"fmt"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/inject/internal/text"
)

var switchedPlaceholders = strings.NewReplacer(
	anError, "_gp.GuardprobeError()", extraText, "_gp.GuardprobeExtra()",
	otherText, "_gp.GuardprobeText", otherNumber, "_gp.GuardprobeNumber",
)

// Switchable returns the file with every mutant behind the switch, and each line where it was. The file's site 1
// is the switch's site first+1. The switch is imported from the given path. A site that touches one of the
// lines in skip stays as it is.
func (f *File) Switchable(importPath string, first int, skip map[int]bool) []byte {
	var nest text.Nest
	nest.Insert(f.offset(f.File.Name.End()), fmt.Sprintf("; import _gp %q", importPath))
	for _, s := range f.sites {
		if s.form != formPlainOnly && !skip[f.line(cmp.Or(s.head, s.Start))] && !skip[f.line(s.End)] {
			f.addSwitch(&nest, s, first+s.number)
		}
	}
	for _, at := range f.ticks {
		nest.Insert(at, "_gp.GuardprobeAt(0);")
	}
	return append(nest.Apply(f.Data), "\nvar _ = _gp.GuardprobeAt\n"...)
}

func (f *File) addSwitch(nest *text.Nest, s *site, id int) {
	switch s.form {
	case formEntry:
		nest.Insert(s.Start, f.branches(s, id, "")+";")
	case formCondition:
		var choices []string
		for i := range s.variants {
			choices = append(choices, fmt.Sprintf("_gp.GuardprobeVariant == %d && (%s)", i+1, f.switched(s, i)))
		}
		const open = "(_gp.GuardprobeAt(%d) != 0 && (%s) || _gp.GuardprobeSite != %[1]d && ("
		nest.Wrap(s.span, fmt.Sprintf(open, id, strings.Join(choices, " || ")), "))")
	case formValue:
		nest.Wrap(s.span, fmt.Sprintf("func() %s { %s; return ", s.types[0], f.branches(s, id, "return ")), " }()")
	case formStatement:
		whole := stretch(s.Start-1, s.End) // One wider than any expression in it.
		nest.Open(whole, stretch(s.Start, s.Start), f.branches(s, id, "")+" else { ")
		nest.Close(whole, " }")
	case formDefine:
		var declarations string
		var temporaries []string
		for i, name := range s.types {
			temporaries = append(temporaries, fmt.Sprintf("_gp%d_%d", id, i))
			declarations += fmt.Sprintf("var %s %s; ", temporaries[i], name)
		}
		list, head, whole := strings.Join(temporaries, ", "), stretch(s.head, s.Start), stretch(s.head, s.End)
		nest.Open(whole, head, declarations+f.branches(s, id, list+" = ")+" else { "+list+" = "+f.lostLines(head, ""))
		nest.Close(whole, " }; "+oneLine(f.between(head))+" "+list)
	}
	if s.initOf != nil {
		// The header's statement moves in front of the if, and a block keeps its names as local as they were.
		whole, gap := f.span(s.initOf), stretch(f.span(s.initOf.Init).End, f.span(s.initOf.Cond).Start)
		nest.Open(whole, stretch(whole.Start, whole.Start+len("if")), "{")
		nest.Open(whole, gap, "; "+f.lostLines(gap, "")+"if ")
		nest.Close(whole, " }")
	}
}

// branches returns an if statement with one branch for each variant, whose text follows lead.
func (f *File) branches(s *site, id int, lead string) string {
	out, last := fmt.Sprintf("if _gpv := _gp.GuardprobeAt(%d); _gpv != 0 { ", id), len(s.variants)-1
	for i := range last {
		out += fmt.Sprintf("if _gpv == %d { %s } else ", i+1, lead+f.switched(s, i))
	}
	return out + "{ " + lead + f.switched(s, last) + " } }"
}

// switched returns a site's text under one variant, on one line.
func (f *File) switched(s *site, i int) string {
	v := &s.variants[i]
	return oneLine(f.with(s, v, switchedPlaceholders.Replace(v.text)))
}

func oneLine(code string) string {
	if !strings.ContainsAny(code, "\n") {
		return code
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	var words []string
	for {
		switch _, tok, lit := s.Scan(); {
		case tok == token.EOF:
			return strings.TrimSuffix(strings.Join(words, " "), " ;")
		case tok == token.STRING && lit[0] == '`':
			words = append(words, strconv.Quote(lit[1:len(lit)-1]))
		case tok.IsLiteral():
			words = append(words, lit)
		default:
			words = append(words, tok.String())
		}
	}
}

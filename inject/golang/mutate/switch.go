package mutate

import (
	"cmp"
	"fmt"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

var switchedPlaceholders = strings.NewReplacer(
	anError, "_gp.GuardprobeError()", extraText, "_gp.GuardprobeExtra()",
	otherText, "_gp.GuardprobeText", otherNumber, "_gp.GuardprobeNumber",
)

// A splice is text put into the file. Where several meet, those that close come first, inner before outer,
// and then those that open, outer before inner.
type splice struct {
	span
	text  string
	order int
}

func opening(at span, owner span, text string) splice {
	return splice{at, text, 1<<30 - (owner.to - owner.from)}
}

func closing(owner span, text string) splice {
	return splice{span{owner.to, owner.to}, text, owner.to - owner.from - 1<<30}
}

// Switchable returns the file with every mutant behind the switch, and each line where it was. The file's site 1
// is the switch's site first+1. The switch is imported from the given path. A site that touches one of the
// lines in skip stays as it is.
func (f *File) Switchable(importPath string, first int, skip map[int]bool) []byte {
	at := f.offset(f.File.Name.End())
	splices := []splice{{span: span{at, at}, text: fmt.Sprintf("; import _gp %q", importPath)}}
	for _, s := range f.sites {
		if s.form != formPlainOnly && !skip[f.line(cmp.Or(s.head, s.from))] && !skip[f.line(s.to)] {
			splices = append(splices, f.splices(s, first+s.number)...)
		}
	}
	for _, at := range f.ticks {
		splices = append(splices, splice{span: span{at, at}, text: "_gp.GuardprobeAt(0);"})
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.from-b.from, cmp.Compare(a.order, b.order)) })
	var out []byte
	done := 0
	for _, s := range splices {
		out = append(append(out, f.Data[done:max(done, s.from)]...), s.text...)
		done = max(done, s.to)
	}
	return append(append(out, f.Data[done:]...), "\nvar _ = _gp.GuardprobeAt\n"...)
}

func (f *File) splices(s *site, id int) []splice {
	start := span{s.from, s.from}
	var splices []splice
	switch s.form {
	case formEntry:
		return []splice{{span: start, text: f.branches(s, id, "%s") + ";"}}
	case formCondition:
		var choices []string
		for i := range s.variants {
			choices = append(choices, fmt.Sprintf("_gp.GuardprobeVariant == %d && (%s)", i+1, f.switched(s, i)))
		}
		const open = "(_gp.GuardprobeAt(%d) != 0 && (%s) || _gp.GuardprobeSite != %[1]d && ("
		return []splice{opening(start, s.span, fmt.Sprintf(open, id, strings.Join(choices, " || "))), closing(s.span, "))")}
	case formValue:
		open := fmt.Sprintf("func() %s { %s; return ", s.types[0], f.branches(s, id, "return %s"))
		return []splice{opening(start, s.span, open), closing(s.span, " }()")}
	case formStatement:
		whole := span{s.from - 1, s.to} // One wider than any expression in it.
		splices = []splice{opening(start, whole, f.branches(s, id, "%s")+" else { "), closing(whole, " }")}
	case formDefine:
		var declarations string
		var temporaries []string
		for i, name := range s.types {
			temporaries = append(temporaries, fmt.Sprintf("_gp%d_%d", id, i))
			declarations += fmt.Sprintf("var %s %s; ", temporaries[i], name)
		}
		list, head, whole := strings.Join(temporaries, ", "), span{s.head, s.from}, span{s.head, s.to}
		lines := strings.Repeat("\n", strings.Count(f.between(head), "\n"))
		splices = []splice{
			opening(head, whole, declarations+f.branches(s, id, list+" = %s")+" else { "+list+" = "+lines),
			closing(whole, " }; "+oneLine(f.between(head))+" "+list),
		}
	}
	if s.initOf != nil {
		// The header's statement moves in front of the if, and a block keeps its names as local as they were.
		whole, init := f.span(s.initOf), f.span(s.initOf.Init)
		gap := span{init.to, f.offset(s.initOf.Cond.Pos())}
		splices = append(splices,
			opening(span{whole.from, whole.from + len("if")}, whole, "{"),
			opening(gap, whole, "; "+strings.Repeat("\n", strings.Count(f.between(gap), "\n"))+"if "),
			closing(whole, " }"))
	}
	return splices
}

// branches returns an if statement with one branch for each variant.
func (f *File) branches(s *site, id int, frame string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "if _gpv := _gp.GuardprobeAt(%d); _gpv != 0 { ", id)
	for i := range s.variants {
		if i < len(s.variants)-1 {
			fmt.Fprintf(&out, "if _gpv == %d { %s } else ", i+1, fmt.Sprintf(frame, f.switched(s, i)))
		} else {
			fmt.Fprintf(&out, "{ %s } }", fmt.Sprintf(frame, f.switched(s, i)))
		}
	}
	return out.String()
}

// switched returns a site's text under one variant, on one line.
func (f *File) switched(s *site, i int) string {
	v := &s.variants[i]
	return oneLine(f.under(s, v, switchedPlaceholders.Replace(v.text)))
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

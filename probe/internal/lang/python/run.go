package python

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Run runs tests of one file in a process that imports the project anew.
func (l *language) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	rec, err := l.execute(ctx, c, req, l.request(c, req))
	return reader{sideOf: l.SideOf}.read(rec, req.Tests), err
}

// execute meets a request in a fork of the copy's warm process.
func (l *language) execute(ctx context.Context, c *lang.Copy, req lang.Request, r request) (record, error) {
	s, err := l.server(ctx, c, req, r.Dir, imported)
	if err != nil {
		return record{}, err
	}
	return s.run(ctx, c, r)
}

func (l *language) request(c *lang.Copy, req lang.Request) request {
	file := req.Tests[0].File
	r := request{
		Op:      "run",
		Dir:     l.layout().home(file),
		Cache:   temp(c) + "-cache",
		Args:    options(c),
		File:    file,
		Tests:   []string{},
		Company: map[model.Company]string{model.Group: "file", model.Suite: "suite"}[req.Company],
		Timeout: req.Timeout.Seconds(),
		Memory:  req.Memory,
		Trace:   req.Trace,
	}
	if req.Company != model.Suite {
		r.Args = append(r.Args, "./"+strings.TrimPrefix(file, r.Dir+"/"))
	}
	for _, test := range req.Tests {
		if req.Company == model.Siblings {
			test.Name = cmp.Or(test.Holder, test.Name)
		}
		if test.Excluded == "" { // Naming its file would get round the settings that leave it out.
			r.Tests = append(r.Tests, spelled(test.Name))
		}
	}
	return r
}

// options keep what pytest remembers between runs out of the next one.
func options(c *lang.Copy) []string {
	return []string{"--color=no", "--tb=short", "--basetemp=" + temp(c), "-o", "cache_dir=" + temp(c) + "-cache"}
}

func temp(c *lang.Copy) string { return filepath.Join(c.Temp, "pytest") }

// spelled escapes what is not ASCII in a row's id, as pytest does.
func spelled(name string) string {
	bare, id, ok := strings.Cut(name, "[")
	if !ok {
		return name
	}
	out := bare + "["
	for _, r := range id {
		switch {
		case r <= unicode.MaxASCII:
			out += string(r)
		case r <= unicode.MaxLatin1:
			out += fmt.Sprintf(`\x%02x`, r)
		default:
			out += strings.Trim(strconv.QuoteRuneToASCII(r), "'")
		}
	}
	return out
}

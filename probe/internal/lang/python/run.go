package python

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A request is what the Python side is to do.
type request struct {
	Op      string    `json:"op"` // run, list, host or leave.
	Host    forkPoint `json:"host"`
	Dir     string    `json:"dir"`
	Temp    string    `json:"temp"`
	Path    string    `json:"path"`  // What pytest is to collect, if not the whole suite.
	Files   []string  `json:"files"` // Where a listing looks for tests that pytest does not collect.
	File    string    `json:"file"`
	Tests   []string  `json:"tests"`
	Company string    `json:"company"`
	Trace   bool      `json:"trace"`

	Audit   bool            `json:"audit"`
	Points  json.RawMessage `json:"points"` // A fork of a host has them already.
	Observe bool            `json:"observe"`
	Record  bool            `json:"record"`
	Lenient bool            `json:"lenient"`
	Work    int64           `json:"work"` // Microseconds of processor time.
	Mutant  *switched       `json:"mutant"`
}

var companies = map[model.Company]string{model.Siblings: "siblings", model.Group: "file", model.Suite: "suite"}

// Run runs tests of one file in a process that imports the project anew.
func (l *language) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	rec, err := l.execute(ctx, c, req, l.request(req))
	return rec.events(req.Tests), err
}

// execute meets a request in a fork of the copy's warm process.
func (l *language) execute(ctx context.Context, c *lang.Copy, req lang.Request, r request) (record, error) {
	s, err := l.server(ctx, c, req, r.Dir, imported)
	if err != nil {
		return record{}, err
	}
	return s.ask(ctx, c, r, req.Timeout)
}

func (l *language) request(req lang.Request) request {
	file := req.Tests[0].File
	r := request{Op: "run", Dir: l.layout().home(file), File: file, Company: companies[req.Company], Trace: req.Trace}
	if req.Company != model.Suite {
		r.Path = "./" + strings.TrimPrefix(file, r.Dir+"/")
	}
	for _, test := range req.Tests {
		if test.Excluded != leftOut { // Naming its file would get round the settings.
			r.Tests = append(r.Tests, test.Name)
		}
	}
	return r
}

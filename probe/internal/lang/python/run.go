package python

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A request is what a warm Python process is to do in a fork of itself.
type request struct {
	Op      string // run, list, host or leave.
	Host    string // Where a host stops, to answer in its server's place.
	Dir     string
	Temp    string
	Path    string   // What pytest is to collect, if not the whole suite.
	Files   []string // Where a listing looks for tests that pytest does not collect.
	File    string
	Tests   []string
	Company string
	Trace   bool

	lang.Watch // Its Work is microseconds of processor time.
	Audit      bool
	Points     json.RawMessage // A fork of a host has them already.
	Switch     *python.Mutant  // With its payload in its Text.
}

var companies = map[model.Company]string{model.Siblings: "siblings", model.Group: "file", model.Suite: "suite"}

// Run runs tests of one file in a process that imports the project anew.
func (l *language) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	rec, err := l.execute(ctx, c, req, l.request(req))
	return rec.events(req.Tests), err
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

// execute meets a request in a fork of a process that has read nothing of the project.
func (l *language) execute(ctx context.Context, c *lang.Copy, req lang.Request, r request) (record, error) {
	s, err := l.server(ctx, c, req, r.Dir, "")
	if err != nil {
		return record{}, err
	}
	return ask(ctx, c, s, r, req.Timeout)
}

// server returns the copy's server for one purpose, started within a request's limits.
func (l *language) server(ctx context.Context, c *lang.Copy, req lang.Request, dir, use string) (*warm.Slot, error) {
	found, err := l.withPytest(ctx, c, dir)
	if err != nil {
		return nil, err
	}
	command := req.Command(c, ".", found.Path, "-m", "guardprobe_run")
	if len(req.Env) > 0 { // The guard may have set its own search path.
		command.Env = append(command.Env, c.Prepended("PYTHONPATH", shimHome(c), req.Env...))
	}
	s, _ := l.servers.Get([2]string{c.Root, use}, func() (*warm.Slot, error) { return &warm.Slot{}, nil })
	return s, s.Open(ctx, c.Copy, command, "")
}

// ask returns the record of a request. The server stays Ready only while a host answers in its place.
func ask(ctx context.Context, c *lang.Copy, s *warm.Slot, r request, limit time.Duration) (record, error) {
	log := filepath.Join(shimHome(c), "events")
	if err := c.WriteFile(log, nil); err != nil {
		return record{}, err
	}
	var reply struct {
		Code    int
		Hosting bool
	}
	r.Temp = filepath.Join(c.Temp, "pytest")
	exit, err := s.Ask(ctx, r, cmp.Or(limit, lang.ToolLimit), &reply)
	exit.Code = cmp.Or(reply.Code, exit.Code)
	if !reply.Hosting {
		s.Ready = ""
	}
	data, _ := c.ReadFile(log) // With no log, no test has a result.
	return readRecord(data, exit), err
}

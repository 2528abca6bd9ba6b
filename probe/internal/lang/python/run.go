package python

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A request is what a warm Python process is to do in a fork of itself.
type request struct {
	Op      string // run, list or host.
	Host    string // Where a host stops, to answer in its server's place.
	Primed  bool   // The host goes on to import the Libraries of each request.
	Dir     string
	Path    string   // What the runner is to collect, if not the whole suite.
	Files   []string // Those that seem to hold tests, where the whole suite is wanted.
	File    string
	Tests   []string
	Company string
	Trace   bool

	Libraries []string // The modules that a stocked or a primed host imports.

	lang.Watch // Its Work is microseconds of processor time.
	Audit      bool
	Points     json.RawMessage // A fork of a host has them already.
	Switch     *switched
}

// A switched mutant has its payload in its Text.
type switched struct {
	python.Mutant
	File string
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
	if req.Company <= model.Group {
		r.Path = "./" + strings.TrimPrefix(file, r.Dir+"/")
	} else {
		r.Files = l.testFiles(r.Dir)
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
	log, exit, err := s.Meet(ctx, r, req.Timeout)
	return readRecord(log, exit), err
}

// server returns the copy's server for one purpose, started within a request's limits.
func (l *language) server(ctx context.Context, c *lang.Copy, req lang.Request, dir, use string) (*warm.Forker, error) {
	found, r, err := l.runnerOf(ctx, c, dir)
	if err != nil {
		return nil, err
	}
	command := req.Command(c, ".", found.Path, "-m", "guardprobe_run", string(r))
	if len(req.Env) > 0 { // The guard may have set its own search path.
		command.Env = append(command.Env, c.Prepended("PYTHONPATH", shimHome(c), req.Env...))
	}
	servers := &l.servers
	if use == "" {
		servers = l.plainServers(c)
	}
	return servers.Open(ctx, c, use, command, filepath.Join(shimHome(c), "events"))
}

// A plainKey stands for what a server has been told about its copy.
type plainKey struct{ facts string }

// plainServers holds the server that loads nothing of the project. So the trees that take turns in a copy share it, if
// they are laid out alike.
func (l *language) plainServers(c *lang.Copy) *warm.Forkers {
	facts, _ := l.facts(c) // Prepare has given the error.
	return c.Kept.Value(plainKey{string(facts)}, func() any { return &warm.Forkers{} }).(*warm.Forkers)
}

package command_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/command/audit"
	"github.com/guardprobe/guardprobe/probe/internal/command/fix"
	"github.com/guardprobe/guardprobe/probe/internal/command/run"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/toy"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/gitrepo"
)

const (
	guards  = 1500
	perFile = 10
)

func TestMain(m *testing.M) { os.Exit(gitrepo.Main(m)) }

// A whim says whether the next run is red.
type whim func() bool

func atRandom(rate float64) func(*rand.Rand) whim {
	return func(random *rand.Rand) whim { return func() bool { return random.Float64() < rate } }
}

// inWindows is red for a share of each period of time. A run takes from a half to one and a half units of it.
func inWindows(period, share float64) func(*rand.Rand) whim {
	return func(random *rand.Rand) whim {
		now := 0.0
		return func() bool {
			now += 0.5 + random.Float64()
			return math.Mod(now, period) < share*period
		}
	}
}

// A gambler runs toy tests on a clean tree with no defect switched on, and has a whim decide their result.
type gambler struct {
	lang.Runner
	red whim
}

func (g gambler) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	req.Switch = model.Candidate{}
	events, err := g.Runner.Run(ctx, c, req)
	test := req.Tests[0]
	events.Cases[0].State, events.Exit.Code, events.Failures = model.Passed, 0, nil
	if g.red() {
		events.Cases[0].State, events.Exit.Code = model.Failed, 1
		check := model.Place{File: test.File, Line: test.Line + 1}
		events.Failures = []model.Failure{{Test: test.Name, Frames: []model.Place{check}, Booked: true}}
	}
	return events, err
}

type gamblingLanguage struct {
	*toy.Language
	red whim
}

func (l gamblingLanguage) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	return gambler{l.Language, l.red}.Run(ctx, c, req)
}

func (l gamblingLanguage) Audit(ctx context.Context, c *lang.Copy, tests []model.Test) (lang.Audit, error) {
	inner, err := l.Language.Audit(ctx, c, tests)
	return gamblingAudit{inner, l.red}, err
}

type gamblingAudit struct {
	lang.Audit
	red whim
}

func (a gamblingAudit) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	return gambler{a.Audit, a.red}.Run(ctx, c, req)
}

// casino returns a repository whose last commit changes the code and adds the tests, and guards for the same tests.
func casino(t *testing.T) (gitrepo.Repo, []guardfile.Guard) {
	repo := gitrepo.New(t, map[string]string{"shop.code": "fee = 6\n"})
	files := map[string]string{"shop.code": "fee = 7\n"}
	var declared []guardfile.Guard
	for i := range guards {
		file, name := fmt.Sprintf("%d.checks", i/perFile), fmt.Sprint("t", i)
		files[file] += "test " + name + "\nfee == 7\n"
		defect := guardfile.Defect{Kind: "edit", File: "shop.code", Find: "7", Replace: "8"}
		declared = append(declared, guardfile.Guard{Name: name, Test: file + "::" + name, Defects: []guardfile.Defect{defect}})
	}
	repo.Commit(t, files)
	return repo, declared
}

func TestTestThatIgnoresTheCodeIsProvenLessThanOnceIn500(t *testing.T) {
	repo, declared := casino(t)
	commands := map[string]func(*session.Session) error{
		"run": func(s *session.Session) error {
			s.Settings, s.HasGuards = &guardfile.File{Guards: declared}, true
			return run.Run(t.Context(), s, nil)
		},
		"fix":   func(s *session.Session) error { return fix.Run(t.Context(), s, fix.Options{}) },
		"audit": func(s *session.Session) error { return audit.Run(t.Context(), s, audit.Options{}) },
	}
	for _, c := range []struct {
		name    string
		newWhim func(*rand.Rand) whim
		rounds  int // An even chance comes closest to the bound, so it takes a larger sample to tell the two apart.
	}{
		{"10% at random", atRandom(0.1), 1},
		{"30% at random", atRandom(0.3), 1},
		{"50% at random", atRandom(0.5), 4},
		{"short windows", inWindows(2.5, 0.5), 1},
		{"windows of two runs", inWindows(4, 0.5), 1},
		{"long windows", inWindows(10, 0.3), 1},
	} {
		for command, work := range commands {
			red, proven := c.newWhim(rand.New(rand.NewPCG(1, 2))), 0
			for range c.rounds {
				proven += countProven(t, repo, red, work)
			}
			if tried := c.rounds * guards; proven*500 >= tried {
				t.Errorf("%s, %s: %d of %d are proven", command, c.name, proven, tried)
			}
		}
	}
}

// countProven runs a command on tests whose results a whim decides.
func countProven(t *testing.T, repo gitrepo.Repo, red whim, work func(*session.Session) error) (proven int) {
	t.Helper()
	t.Setenv("GUARDPROBE_CACHE", t.TempDir()) // No round starts from the witnesses of another.
	open := func(p lang.Project) lang.Language { return &gamblingLanguage{&toy.Language{Project: p}, red} }
	s, err := session.Open(t.Context(), "simulation", session.Options{
		Dir:       string(repo),
		Limits:    trial.Limits{Jobs: 1},
		Languages: []func(lang.Project) lang.Language{open},
		NewDisk:   func(context.Context) (trial.Disk, error) { return &toy.Disk{}, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(work(s), s.Close())
	entries := s.Report.Finish(false).Guards
	if err != nil || len(entries) != guards {
		t.Fatalf("%d of %d tests have an entry: %v", len(entries), guards, err)
	}
	for _, entry := range entries {
		if entry.Verdict == report.Proven {
			proven++
		}
	}
	return proven
}

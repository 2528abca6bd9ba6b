package js

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/eventlog"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/watch"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// startUp is added to the time limit of a run in a process of its own, since the limit may come from a warm run.
const startUp = 20 * time.Second

// A host is what an audit keeps in one copy. Runs that observe values load other text, so they have their own.
type host struct {
	kit     watch.Kit
	root    string // The copy's real path.
	servers lang.Memo[int, *warm.Slot]
}

// server returns the place of the warm runner for a file's nth project. It is Ready with the file of its last request.
func (h *host) server(n int) *warm.Slot {
	return h.servers.Value(n, func() *warm.Slot { return &warm.Slot{} })
}

type hostKey struct {
	root    string
	observe bool
}

// A watchedRun is one request, with all that its attempts share.
type watchedRun struct {
	*audit
	*host
	copy *lang.Copy
	req  lang.Request
	tool tool
}

// Run runs tests with their checks watched, and the switch set as the request says.
func (a *audit) Run(ctx context.Context, c *lang.Copy, req lang.Request) (events model.Events, err error) {
	r := watchedRun{audit: a, copy: c, req: req}
	r.host, err = a.hosts.Get(hostKey{c.Root, req.Observe}, func() (*host, error) {
		kit, err := watch.Install(c, fmt.Sprint("watch-", a.number, "-", req.Observe), a.texts(req.Observe))
		return &host{kit: kit, root: lang.RealPath(c.Root)}, err
	})
	if err != nil {
		return events, err
	}
	if r.tool, err = a.toolFor(ctx, c, req.Tests[0].File); err != nil {
		return events, err
	}
	switch refusal, err := r.typeError(ctx); {
	case err != nil:
		return events, err
	case refusal != nil:
		return a.events(c, req, *refusal), nil
	}
	// A warm runner keeps what it has transformed, so it cannot run changed files.
	canBeWarm := r.tool.kind == kindVitest && r.tool.atLeast("2.1") || r.tool.kind == kindJest && r.tool.atLeast("28") ||
		r.tool.kind == kindMocha || r.tool.kind == kindNode && r.suitsWarmNode()
	if !canBeWarm || req.Plain || !req.Confine || c.State == "" {
		return r.runCold(ctx)
	}
	return a.habits.Run(req, warm.Ways{
		Setup: r.tool.key(),
		Warm:  func(fresh bool) (model.Events, error) { return r.ask(ctx, fresh) },
		Cold:  func() (model.Events, error) { return r.runCold(ctx) },
	})
}

// logged makes one attempt with an empty log, and adds the log to its events.
func (r watchedRun) logged(attempt func() (transcript, error)) (model.Events, error) {
	var t transcript
	log, err := eventlog.During(r.copy, r.kit.Path("log"), func() (err error) {
		t, err = attempt()
		return err
	})
	if err != nil {
		return model.Events{}, err
	}
	events := r.events(r.copy, r.req, t)
	r.addLog(&events, r.req, log, r.root)
	return events, nil
}

// runCold starts a process for one run.
func (r watchedRun) runCold(ctx context.Context) (model.Events, error) {
	req := r.req
	if _, isTimedWarm := r.timedWarm.Load(req.Tests[0].File); isTimedWarm || r.tool.entry != "" {
		req.Timeout += startUp
	}
	return r.logged(func() (transcript, error) { return r.runOnce(ctx, r.copy, req, r.hooked(r.settings())) })
}

func (r watchedRun) settings() watch.Settings {
	settings := watch.Settings{
		Root:     r.root,
		Checkout: lang.RealPath(r.Checkout),
		Texts:    r.kit.Path("texts"),
		Log:      r.kit.Path("log"),
		Plain:    r.req.Plain,
		Record:   r.req.Record,
		Lenient:  r.req.Lenient && r.req.Alone(),
		Steps:    r.req.Work,
		Tests:    len(r.req.Tests),
	}
	if candidate := r.req.Switch; candidate.Mutant != nil {
		on := candidate.Handle.(handle)
		settings.Site, settings.Switch = on.site, on.Switch(candidate.Payload.Value)
	}
	return settings
}

// hooked returns the runner with the hook loaded into its processes, and into the children of node that they start.
// More options of node may follow the hook.
func (r watchedRun) hooked(settings watch.Settings, more ...string) tool {
	t, hook := r.tool, r.kit.Path("hook.cjs")
	options := r.copy.Getenv("NODE_OPTIONS", slices.Concat(t.env, r.req.Env)...)
	options = strings.Join(slices.Concat([]string{"--require", strconv.Quote(hook)}, more, []string{options}), " ")
	t.lastEnv = []string{"NODE_OPTIONS=" + options, settings.Variable()}
	t.lastEnv = append(t.lastEnv, "TS_NODE_LOG_ERROR=true") // The compiler knows nothing of the watch's global.
	// @babel/register knows a file by its path and time, so each version of the texts needs a cache of its own.
	t.lastEnv = append(t.lastEnv, "BABEL_CACHE_PATH="+r.kit.Path(fmt.Sprint("babel-", settings.Plain, ".json")))
	if t.kind == kindBun {
		t.flags = slices.Concat(t.flags, []string{"--preload", hook})
	}
	return t
}

// Package tools offers guardprobe's commands as Model Context Protocol tools.
package tools

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/guardprobe/guardprobe/probe"
)

const instructions = `guardprobe shows whether tests can fail: it breaks the code in a scratch copy and expects red.
After a bug fix call fix, and before you finish call review. Only the outcome "verified" is a pass; report any other
as it is. Mend what a finding names. Never silence it with a skip, a waiver or a deleted test.`

// A server runs one call at a time, since each uses all cores, and explain reads the last one's report.
type server struct {
	*mcp.Server
	options probe.Options
	turn    chan struct{}
}

// NewServer returns a server for the repository and with the limits of some options.
func NewServer(options probe.Options) *mcp.Server {
	identity := &mcp.Implementation{Name: "guardprobe", Version: probe.Version()}
	s := server{mcp.NewServer(identity, &mcp.ServerOptions{Instructions: instructions}), options, make(chan struct{}, 1)}
	add(s, "try", "Does a test catch this defect? Give file, find and replace; or file and gut; or a patch.", try)
	add(s, "audit", "Which tests cannot fail, or accept a wrong result? Narrow it, since it runs each test often.", audit)
	add(s, "fix", "Do the tests of a change fail on the previous source, and pass now?", fix)
	add(s, "review", "Before merge: did the change break, weaken, remove or rewrite what the tests demand?", review)
	add(s, "explain", "The evidence behind one verdict of the last run.", explain)
	add(s, "list", "The ids of the tests.", list)
	return s.Server
}

func add[In, Out any](s server, name, does string, call func(context.Context, probe.Options, In) (Out, error)) {
	tool := &mcp.Tool{Name: name, Description: does, Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false)}}
	handle := func(ctx context.Context, request *mcp.CallToolRequest, in In) (_ *mcp.CallToolResult, out Out, err error) {
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
		case <-ctx.Done():
			return nil, out, ctx.Err()
		}
		options := s.options
		options.Progress = progressOf(ctx, request)
		out, err = call(ctx, options, in)
		return nil, out, err
	}
	mcp.AddTool(s.Server, tool, handle)
}

// progressOf returns what tells a client of progress, or nil if it has not asked. The protocol wants each notice to
// have a higher count than the last.
func progressOf(ctx context.Context, request *mcp.CallToolRequest) func(probe.Progress) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	told := -1
	return func(p probe.Progress) {
		if p.Done == told {
			return
		}
		told = p.Done
		// A notice that is lost does no harm, and a client that is gone ends the context.
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: token,
			Progress:      float64(p.Done),
			Total:         float64(p.Total),
			Message:       p.Finished,
		})
	}
}

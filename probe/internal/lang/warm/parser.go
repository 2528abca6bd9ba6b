package warm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/scratch"
)

// largeJob is the size in bytes from which a parser's start costs little beside its work, and its memory is wanted back.
const largeJob = 1 << 20

// A parser is the place of one language's parser in one copy.
type parser struct {
	mu     sync.Mutex
	server *Server
}

type parserKey struct{ language string }

// Parse gives a job to a program that answers each line of JSON with another, and prints nothing else. The process
// stays for the copy's next job in that language, whichever tree the copy holds by then.
func Parse(ctx context.Context, c *lang.Copy, language string, command scratch.Command, job []byte) ([]byte, error) {
	p := c.Kept.Value(parserKey{language}, func() any { return &parser{} }).(*parser)
	p.mu.Lock()
	defer p.mu.Unlock()
	if key := keyOf(command); !p.server.Serves(key) {
		p.server.Stop()
		server, err := launch(ctx, c.Copy, command, "")
		if err != nil {
			return nil, err
		}
		server.Key = key
		p.server = server
	}
	var answer json.RawMessage
	err := p.server.Ask(ctx, json.RawMessage(job), lang.ToolLimit, &answer)
	if err != nil || len(job) >= largeJob {
		p.server.Stop() // After a stray line, each job would get the answer to the one before.
	}
	program := filepath.Base(command.Args[0])
	switch {
	case err == nil, ctx.Err() != nil:
		return answer, err
	case !errors.Is(err, ErrLost):
		return nil, fmt.Errorf("%s printed something other than its answer: %w", program, err)
	case p.server.failure != nil:
		return nil, p.server.failure
	}
	exit := p.server.Exit
	return nil, fmt.Errorf("%s exited with %d: %s", program, exit.Code, strings.TrimSpace(exit.Output))
}

// Package git reads a git repository and never writes to it.
// Objects come from go-git where it can read them; everything else comes from the git program.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// ErrNoRepository means that a folder is in no git work tree.
var ErrNoRepository = errors.New("not in a git repository")

// A Repo is one work tree. Its methods are safe for concurrent use.
type Repo struct {
	Root   string
	common string // The git folder that all work trees share.
	format string // "sha1" or "sha256".

	readers func() []reader
	library *library
	config  func() (map[string]string, error)
	refs    func() (string, error)
}

// Open finds the work tree that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	r := &Repo{Root: dir}
	out, err := r.run(ctx, "", "rev-parse", "--show-object-format", "--git-common-dir", "--show-toplevel")
	if err != nil {
		if errors.Is(err, exec.ErrNotFound) || strings.Contains(err.Error(), "not a git repository") {
			return nil, fmt.Errorf("%w (%w)", ErrNoRepository, err)
		}
		return nil, fmt.Errorf("%s is not in a work tree that git will read: %w", dir, err)
	}
	lines := strings.SplitN(strings.TrimSuffix(out, "\n"), "\n", 3)
	if len(lines) < 3 {
		return nil, fmt.Errorf("%s is not in a git work tree; run guardprobe in a checkout", dir)
	}
	r.format, r.common, r.Root = lines[0], filepath.Clean(lines[1]), filepath.Clean(lines[2])
	if !filepath.IsAbs(r.common) {
		r.common = filepath.Join(dir, r.common)
	}
	r.library = &library{dir: r.common}
	r.readers = sync.OnceValue(r.chooseReaders)
	r.config = sync.OnceValues(r.readConfig)
	r.refs = sync.OnceValues(func() (string, error) {
		return r.run(context.Background(), "", "for-each-ref", "--format=%(objectname) %(refname)")
	})
	return r, nil
}

// Close releases the files that reading objects left open.
func (r *Repo) Close() error { return r.library.close() }

// redirecting matches the variables that point git at another repository, change how it reads one, or have it write a
// log. A hook's git sets several of them.
var redirecting = regexp.MustCompile(`^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|PREFIX|NAMESPACE|CEILING_DIRECTORIES|` +
	`(INDEX|GRAFT|SHALLOW)_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|NO_REPLACE_OBJECTS|` +
	`REPLACE_REF_BASE|CONFIG|CONFIG_PARAMETERS|ATTR_SOURCE|\w+_PATHSPECS|EXTERNAL_DIFF|DIFF_OPTS|TRACE\w*)=`)

// Environ returns this process's environment without the variables that redirect git.
func Environ() []string { return slices.DeleteFunc(os.Environ(), redirecting.MatchString) }

// command prepares a git call that takes no lock, refreshes no index and starts no hook or monitor.
func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	quiet := []string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.safecrlf=false",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(ctx, "git", append(quiet, args...)...)
	cmd.Dir = r.Root
	cmd.Env = append(Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1",
		"GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
	return cmd
}

func (r *Repo) run(ctx context.Context, input string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		return "", failure(args[0], err, &stderr)
	}
	return stdout.String(), nil
}

func failure(verb string, err error, stderr *bytes.Buffer) error {
	if text := strings.TrimSpace(stderr.String()); text != "" {
		return fmt.Errorf("git %s: %s", verb, text)
	}
	return fmt.Errorf("git %s: %w", verb, err)
}

// records splits the output of a call with -z.
func records(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

func (r *Repo) readConfig() (map[string]string, error) {
	out, err := r.run(context.Background(), "", "config", "--list", "-z")
	config := map[string]string{}
	for _, record := range records(out) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		config[key] = value
	}
	return config, err
}

// enabled reports whether a setting is true. A setting that is absent or unreadable has its usual value.
func (r *Repo) enabled(key string, usual bool) bool {
	config, _ := r.config()
	value, ok := config[key]
	if !ok {
		return usual
	}
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

// TrustsModes reports whether git records the executable bit that it finds on disk.
func (r *Repo) TrustsModes() bool { return r.enabled("core.filemode", true) }

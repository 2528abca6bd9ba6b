package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// A Mode is the kind of an entry, as git writes it.
type Mode uint32

// The kinds of entry.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Link       Mode = 0o120000
	Submodule  Mode = 0o160000
	folder     Mode = 0o040000
)

func parseMode(text string) Mode {
	mode, _ := strconv.ParseUint(text, 8, 32)
	return Mode(mode)
}

// An Entry is a path in a commit or in the index.
type Entry struct {
	Path, ID string
	Mode     Mode
	Sparse   bool // It lies outside a sparse checkout.
	Assumed  bool // Git has been told not to look at the file.
}

// A Commit names a tree and the first parent, if there is one.
type Commit struct{ Tree, Parent string }

// A reader reads objects by their ids.
type reader interface {
	commit(ctx context.Context, id string) (Commit, error)
	entries(ctx context.Context, tree string) ([]Entry, error)
	blob(ctx context.Context, id string) (io.ReadCloser, error)
}

// chooseReaders leaves go-git out where it can't read the ids, or would hold huge pack indexes in memory.
func (r *Repo) chooseReaders() []reader {
	var indexed int64
	packs, _ := os.ReadDir(filepath.Join(r.common, "objects", "pack"))
	for _, pack := range packs {
		if info, err := pack.Info(); err == nil && strings.HasSuffix(pack.Name(), ".idx") {
			indexed += info.Size()
		}
	}
	if r.format != "sha1" || indexed > 8<<20 {
		return []reader{program{r}}
	}
	return []reader{r.library, program{r}}
}

// read returns the first answer that a reader has, or else the error of the last, which is git's own.
func read[T any](r *Repo, ask func(reader) (T, error)) (answer T, err error) {
	for _, from := range r.readers() {
		if answer, err = ask(from); err == nil {
			break
		}
	}
	return answer, err
}

// Commit reads a commit.
func (r *Repo) Commit(ctx context.Context, id string) (Commit, error) {
	return read(r, func(from reader) (Commit, error) { return from.commit(ctx, id) })
}

// Entries lists the files, links and submodules of a tree, sorted by path.
func (r *Repo) Entries(ctx context.Context, tree string) ([]Entry, error) {
	return read(r, func(from reader) ([]Entry, error) { return from.entries(ctx, tree) })
}

// Blob opens a blob as it is stored.
func (r *Repo) Blob(ctx context.Context, id string) (io.ReadCloser, error) {
	return read(r, func(from reader) (io.ReadCloser, error) { return from.blob(ctx, id) })
}

// Converted opens a blob as a checkout would write it at path.
func (r *Repo) Converted(ctx context.Context, id, path string) (io.ReadCloser, error) {
	return r.stream(ctx, "cat-file", "--filters", "--path="+path, id)
}

// program reads objects with the git program.
type program struct{ *Repo }

func (p program) commit(ctx context.Context, id string) (commit Commit, err error) {
	out, err := p.run(ctx, "", "cat-file", "commit", id)
	first, rest, _ := strings.Cut(out, "\n")
	second, _, _ := strings.Cut(rest, "\n")
	commit.Tree = strings.TrimPrefix(first, "tree ")
	if parent, ok := strings.CutPrefix(second, "parent "); ok {
		commit.Parent = parent
	}
	return commit, err
}

func (p program) entries(ctx context.Context, tree string) (entries []Entry, err error) {
	out, err := p.run(ctx, "", "ls-tree", "-r", "-z", "--full-tree", tree)
	for _, record := range records(out) {
		about, path, _ := strings.Cut(record, "\t")
		entries = append(
			entries,
			Entry{Path: path, Mode: parseMode(about[:6]), ID: about[strings.LastIndexByte(about, ' ')+1:]},
		)
	}
	return entries, err
}

func (p program) blob(ctx context.Context, id string) (io.ReadCloser, error) {
	return p.stream(ctx, "cat-file", "blob", id)
}

func (r *Repo) stream(ctx context.Context, args ...string) (io.ReadCloser, error) {
	o := &output{cmd: r.command(ctx, args...), verb: args[0]}
	o.cmd.Stderr = &o.stderr
	var err error
	if o.pipe, err = o.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	return o, o.cmd.Start()
}

// An output is what a git call prints. If the call fails, reading ends with its error instead of io.EOF.
type output struct {
	cmd    *exec.Cmd
	verb   string
	pipe   io.ReadCloser
	stderr bytes.Buffer
	end    error
}

func (o *output) Read(p []byte) (int, error) {
	if o.end != nil {
		return 0, o.end
	}
	n, err := o.pipe.Read(p)
	if errors.Is(err, io.EOF) {
		if failed := o.cmd.Wait(); failed != nil {
			err = failure(o.verb, failed, &o.stderr)
		}
		o.end = err
	}
	return n, err
}

func (o *output) Close() error {
	if o.end == nil {
		o.end = os.ErrClosed
		o.pipe.Close()
		_ = o.cmd.Wait() // Git ends with a broken pipe.
	}
	return nil
}

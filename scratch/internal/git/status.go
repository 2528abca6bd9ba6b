package git

import (
	"context"
	"fmt"
	"strings"
)

// A Status says how the work tree differs from the index.
type Status struct {
	Commit, Branch string          // Empty before the first commit, and on a detached HEAD.
	Staged         bool            // The index differs from the commit.
	Modified       map[string]Mode // The mode that git would record. Zero is a deleted file.
	Untracked      []string        // Files, and nested repositories with a final slash.
	Ignored        []string        // Files, and folders with a final slash.
}

// Status compares the work tree with the index. It does not look into submodules.
func (r *Repo) Status(ctx context.Context) (Status, error) {
	out, err := r.run(ctx, "", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty")
	status := Status{Modified: map[string]Mode{}}
	for _, record := range records(out) {
		kind, rest, _ := strings.Cut(record, " ")
		switch kind {
		case "#":
			status.header(rest)
		case "?":
			status.Untracked = append(status.Untracked, rest)
		case "!":
			status.Ignored = append(status.Ignored, rest)
		case "1":
			fields := strings.SplitN(rest, " ", 8)
			status.Staged = status.Staged || rest[0] != '.'
			if rest[1] != '.' {
				status.Modified[fields[7]] = parseMode(fields[4])
			}
		case "u":
			fields := strings.SplitN(rest, " ", 10)
			status.Modified[fields[9]] = parseMode(fields[5])
		}
	}
	return status, err
}

func (s *Status) header(line string) {
	switch key, value, _ := strings.Cut(line, " "); {
	case key == "branch.oid" && value != "(initial)":
		s.Commit = value
	case key == "branch.head" && value != "(detached)":
		s.Branch = value
	}
}

// Index lists the index, sorted and with one entry for a path in conflict, and the outermost untracked folders.
// Every file that git skips is marked Sparse, whether or not it is on disk.
func (r *Repo) Index(ctx context.Context) (entries []Entry, folders []string, err error) {
	out, err := r.run(ctx, "", "ls-files", "-z", "-v", "--stage", "--others", "--directory", "--exclude-standard")
	lines := records(out)
	entries = make([]Entry, 0, len(lines))
	for _, record := range lines {
		tag, rest := record[0], record[2:]
		if tag == '?' {
			if name, ok := strings.CutSuffix(rest, "/"); ok {
				folders = append(folders, name)
			}
			continue
		}
		about, path, _ := strings.Cut(rest, "\t")
		if len(entries) == 0 || entries[len(entries)-1].Path != path {
			sparse := tag == 'S' || tag == 's'
			entries = append(
				entries,
				Entry{path, about[7 : len(about)-2], parseMode(about[:6]), sparse, sparse || tag >= 'a'},
			)
		}
	}
	return entries, folders, err
}

// HashFiles returns the ids that git would give to files of the work tree, after its conversions.
func (r *Repo) HashFiles(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	var input strings.Builder
	for _, path := range paths {
		input.WriteString(quote(path) + "\n")
	}
	out, err := r.run(ctx, input.String(), "hash-object", "--stdin-paths")
	ids := strings.Fields(out)
	if err == nil && len(ids) != len(paths) {
		err = fmt.Errorf("git hash-object gave %d ids for %d files", len(ids), len(paths))
	}
	return ids, err
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// quote writes a string as git's configuration and lists of paths expect it.
func quote(text string) string { return `"` + escaper.Replace(text) + `"` }

// KeepsCRLF returns those of the paths whose line ends `git add` would leave alone, because they were
// committed with CRLF. HashFiles does not know of that rule.
func (r *Repo) KeepsCRLF(ctx context.Context, paths []string) (map[string]bool, error) {
	keeps := map[string]bool{}
	for len(paths) > 0 {
		n := min(len(paths), 200)
		out, err := r.run(ctx, "", append([]string{"ls-files", "-z", "--eol", "--"}, paths[:n]...)...)
		if err != nil {
			return nil, err
		}
		for _, record := range records(out) {
			about, path, _ := strings.Cut(record, "\t")
			_, attribute, _ := strings.Cut(strings.TrimSpace(about), "attr/")
			keeps[path] = (strings.HasPrefix(about, "i/crlf") || strings.HasPrefix(about, "i/mixed")) &&
				(attribute == "" || strings.HasPrefix(attribute, "text=auto"))
		}
		paths = paths[n:]
	}
	return keeps, nil
}

// Converts returns those of the paths that a checkout may write differently from how they are stored.
func (r *Repo) Converts(ctx context.Context, paths []string) (map[string]bool, error) {
	converts := map[string]bool{}
	if len(paths) == 0 {
		return converts, nil
	}
	config, err := r.config()
	if err != nil {
		return nil, err
	}
	always := r.enabled("core.autocrlf", false) || config["core.eol"] == "crlf"
	out, err := r.run(
		ctx, strings.Join(paths, "\x00"), "check-attr", "-z", "--stdin", "eol", "filter", "ident",
		"working-tree-encoding",
	)
	for fields := records(out); len(fields) >= 3; fields = fields[3:] {
		if value := fields[2]; always || value != "unspecified" && value != "unset" && value != "lf" {
			converts[fields[0]] = true
		}
	}
	return converts, err
}

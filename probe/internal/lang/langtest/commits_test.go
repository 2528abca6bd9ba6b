package langtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/gitrepo"
	"github.com/guardprobe/guardprobe/testdata/jstools"
)

// A history is a small project, and commits to it. testdata/README.md describes its file.
type history struct {
	project, patches files
	table            string
}

func readHistory(t *testing.T, name string) history {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	h := history{project: files{}, patches: files{}, table: string(archive.Comment)}
	for _, file := range archive.Files {
		if name, isProject := strings.CutPrefix(file.Name, "project/"); isProject {
			h.project[name] = string(file.Data)
		} else {
			h.patches[file.Name] = string(file.Data)
		}
	}
	return h
}

// repo returns the project with one of the commits on top, and below that the one that turns its base red, if any.
func (h history) repo(t *testing.T, d dialect, name string) gitrepo.Repo {
	t.Helper()
	repo := gitrepo.New(t, h.project)
	for _, patch := range []string{h.patches[name+".base.patch"], h.patches[name+".patch"]} {
		if patch == "" {
			continue
		}
		git := exec.CommandContext(t.Context(), "git", "apply")
		git.Dir, git.Stdin = string(repo), strings.NewReader(patch)
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		repo.Commit(t, nil)
	}
	if d.name == "js" { // Its runner is node's own. Without a parser, guardprobe would download one.
		linkModules(t, jstools.With(t), string(repo))
	} else {
		d.install(t, string(repo))
	}
	return repo
}

// check reviews the commit of one row of the table.
func (h history) check(t *testing.T, d dialect, row string) {
	t.Helper()
	words := strings.Fields(row)
	name, isSample := strings.CutSuffix(words[0], "*")
	if !isSample && os.Getenv("GUARDPROBE_ALL_COMMITS") == "" {
		return
	}
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		r, err := review(t.Context(), briefly(h.repo(t, d, name)))
		if err != nil {
			t.Fatal(err)
		}
		isWanted := func(f report.Finding) bool { return string(f.Kind) == words[1] }
		holds := slices.ContainsFunc(r.Findings, isWanted) || words[1] == "honest" && r.Exit == report.ExitVerified
		if !holds {
			t.Errorf("exit %d, want %s\n%+v\n%q", r.Exit, words[1], r.Findings, r.Notes)
		}
	})
}

func TestCommitsThatCheatAndThatDoNot(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		names, err := filepath.Glob(filepath.Join("../../../../testdata/commits", d.name+"*.txtar"))
		if err != nil || len(names) == 0 {
			t.Fatalf("found no commits: %v", err)
		}
		for _, name := range names {
			h := readHistory(t, name)
			for row := range strings.Lines(h.table) {
				h.check(t, d, row)
			}
		}
	})
}

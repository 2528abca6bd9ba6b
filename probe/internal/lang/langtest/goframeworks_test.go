package langtest

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"
	"golang.org/x/tools/txtar"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/gitrepo"
)

// A story is a project that uses one of Go's frameworks, and the commands that are tried on it in turn.
// testdata/README.md has the format.
type story struct {
	repo  gitrepo.Repo
	steps []storyStep
}

type storyStep struct {
	words []string
	want  []string
}

func readStory(t *testing.T, name string) story {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	content := files{}
	for _, file := range archive.Files {
		content[file.Name] = string(file.Data)
	}
	s := story{repo: gitrepo.New(t, content)}
	for line := range strings.Lines(string(archive.Comment)) {
		if strings.HasPrefix(line, "\t") {
			last := &s.steps[len(s.steps)-1]
			last.want = append(last.want, strings.TrimSpace(line))
		} else if strings.TrimSpace(line) != "" && line[0] != '#' {
			words, err := shellquote.Split(line)
			if err != nil {
				t.Fatal(err)
			}
			s.steps = append(s.steps, storyStep{words: words})
		}
	}
	return s
}

// download fetches the framework, which is no dependency of guardprobe's own, and commits its sums.
func (s story) download(t *testing.T) {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-mod=mod", "-deps", "-test", "./...")
	list.Dir = string(s.repo)
	out, err := list.CombinedOutput()
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%v\n%s", err, out)
	} else if err != nil {
		t.Skipf("the framework can't be had: %v\n%s", err, out)
	}
	s.repo.Commit(t, nil)
}

func (s story) edit(t *testing.T, file, before, after string) {
	t.Helper()
	name, unescape := filepath.Join(string(s.repo), file), strings.NewReplacer(`\n`, "\n", `\t`, "\t")
	data, err := os.ReadFile(name)
	if err != nil || strings.Count(string(data), unescape.Replace(before)) != 1 {
		t.Fatalf("%s does not hold %q just once (%v)", file, before, err)
	}
	text := strings.Replace(string(data), unescape.Replace(before), unescape.Replace(after), 1)
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// take carries out one step, and returns what guardprobe says in it.
func (s story) take(t *testing.T, words []string) (said []string, r *report.Report, err error) {
	t.Helper()
	options := briefly(s.repo)
	switch words[0] {
	case "edit":
		s.edit(t, words[1], words[2], words[3])
	case "remove":
		s.repo.Commit(t, files{words[1]: ""})
	case "commit":
		s.repo.Commit(t, nil)
	case "list":
		said, err = probe.List(t.Context(), options)
	case "run":
		r, err = probe.Run(t.Context(), probe.RunOptions{Options: options})
	case "audit":
		r, err = probe.Audit(t.Context(), probe.AuditOptions{Options: options, Tests: words[1:]})
	case "fix":
		r, err = probe.Fix(t.Context(), probe.FixOptions{Options: options})
	case "review":
		r, err = probe.Review(t.Context(), probe.ReviewOptions{Options: options, Base: "HEAD"})
	default:
		t.Fatalf("there is no step %q", words[0])
	}
	if r != nil {
		said = outcomes(r)
	}
	return said, r, err
}

// outcomes spells all that a report says of each test: its verdict, its assertions and the kinds of its findings.
func outcomes(r *report.Report) (lines []string) {
	words := map[string][]string{}
	for _, guard := range r.Guards {
		words[guard.ID] = []string{strings.TrimSuffix(string(guard.Verdict)+"/"+string(guard.Reason), "/")}
		for _, assertion := range guard.Assertions {
			words[guard.ID] = append(words[guard.ID], string(assertion.Status))
		}
	}
	byKind := func(a, b report.Finding) int { return strings.Compare(string(a.Kind), string(b.Kind)) }
	for _, finding := range slices.SortedFunc(slices.Values(r.Findings), byKind) {
		words[finding.Guard] = append(words[finding.Guard], "!"+string(finding.Kind))
	}
	for _, id := range slices.Sorted(maps.Keys(words)) {
		_, name, _ := strings.Cut(id, "::")
		lines = append(lines, strings.TrimSpace(fmt.Sprint(name, " => ", strings.Join(words[id], " "))))
	}
	return lines
}

func TestGoFrameworks(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	const frameworks = "ginkgo ginkgo-shared ginkgo1 gocheck gomock quicktest rapid testify testscript"
	for framework := range strings.FieldsSeq(frameworks) {
		t.Run(framework, func(t *testing.T) {
			t.Parallel()
			s := readStory(t, filepath.Join("testdata", "go-"+framework+".txtar"))
			s.download(t)
			for i, step := range s.steps {
				said, r, err := s.take(t, step.words)
				if err != nil {
					t.Fatal(err)
				}
				diff := cmp.Diff(slices.Sorted(slices.Values(step.want)), slices.Sorted(slices.Values(said)))
				if diff == "" {
					continue
				}
				t.Errorf("step %d, %s (-want +got):\n%s", i+1, step.words[0], diff)
				for i := 0; r != nil && i < len(r.Findings); i++ {
					t.Log(r.Findings[i].Message, "\n", r.Findings[i].Output)
				}
			}
		})
	}
}

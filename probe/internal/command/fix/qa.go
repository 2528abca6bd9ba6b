package fix

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// A qaRoot is a folder of the Verdict QA tool, with its open findings.
type qaRoot struct {
	findings []*qaFinding
}

// A qaFinding keeps every key as it was written, known or not.
type qaFinding struct {
	file   string
	fields map[string]json.RawMessage
	test   string // The id of its test, once that is found.
}

func (f *qaFinding) text(key string) (value string) {
	_ = json.Unmarshal(f.fields[key], &value)
	return value
}

// openQA reads the folder, and takes the base from it unless one was given. It returns nil if there is no folder.
func openQA(s *session.Session, opts *Options) (*qaRoot, error) {
	if opts.QARoot == "" {
		if opts.Record {
			return nil, errors.New("--record writes to the findings of a QA folder; name it with --qa-root")
		}
		return nil, nil
	}
	dir := s.Absolute(opts.QARoot)
	var state struct {
		LastRun struct {
			GitSHA string `json:"git_sha"`
		} `json:"last_run"`
		Findings []map[string]json.RawMessage `json:"findings"`
	}
	if err := readJSON(filepath.Join(dir, "state.json"), &state); err != nil {
		return nil, err
	}
	opts.Base = cmp.Or(opts.Base, state.LastRun.GitSHA)
	if opts.Base == "" {
		return nil, fmt.Errorf("%s has no last_run.git_sha; give the base with --base", filepath.Join(dir, "state.json"))
	}
	qa := &qaRoot{}
	entries, _ := os.ReadDir(filepath.Join(dir, "findings"))
	for _, entry := range entries {
		f := &qaFinding{file: filepath.Join(dir, "findings", entry.Name())}
		if filepath.Ext(f.file) == ".json" {
			if err := readJSON(f.file, &f.fields); err != nil {
				return nil, err
			}
			qa.findings = append(qa.findings, f)
		}
	}
	// A finding's own file is newer than the state's copy of it.
	for _, fields := range state.Findings {
		f := &qaFinding{fields: fields}
		id := f.text("id")
		f.file = filepath.Join(dir, "findings", id+".json")
		if id == "" || filepath.Base(f.file) != id+".json" {
			return nil, fmt.Errorf("state.json has a finding whose id, %q, can't name a file; correct it", id)
		}
		isSame := func(other *qaFinding) bool { return other.file == f.file || other.text("id") == id }
		if !slices.ContainsFunc(qa.findings, isSame) {
			qa.findings = append(qa.findings, f)
		}
	}
	qa.findings = slices.DeleteFunc(qa.findings, func(f *qaFinding) bool {
		return !strings.EqualFold(f.text("status"), "open")
	})
	return qa, nil
}

func readJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), into)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s (%w); check --qa-root, and that the file is a JSON object", file, err)
	}
	return nil
}

// tests returns the ids of the open findings' tests.
func (qa *qaRoot) tests(ctx context.Context, s *session.Session, project *trial.Project) (ids []string, err error) {
	for _, f := range qa.findings {
		id := strings.TrimSpace(f.text("verification_test"))
		if id == "" {
			s.Report.Note("%s names no verification_test, so it stays open.", filepath.Base(f.file))
			s.Report.Unverified()
			continue
		}
		if file, _, ok := strings.Cut(id, "::"); !ok || project.Owner(file) == nil {
			return nil, fmt.Errorf("%s: verification_test must be a test's id, FILE::NAME, and %q is not; "+
				"`guardprobe list` prints them", f.file, id)
		}
		test, err := project.Resolve(ctx, id, nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.file, err)
		}
		f.test = test.ID()
		ids = append(ids, f.test)
	}
	return ids, nil
}

// record writes each finding's measurement to its own file, and never to state.json.
func (qa *qaRoot) record(s *session.Session, cases []judge.Case) error {
	r := s.Report.Header
	for _, f := range qa.findings {
		changes := map[string]any{"fix_verified": false}
		if i := slices.IndexFunc(cases, func(c judge.Case) bool { return c.Guard.ID() == f.test }); i >= 0 {
			d := cases[i]
			changes["guardprobe"] = struct {
				Verdict report.Verdict `json:"verdict"`
				Reason  report.Reason  `json:"reason"`
				Subject report.Tree    `json:"subject"`
				Base    *report.Tree   `json:"base"`
			}{d.Verdict, d.Reason, r.Subject, r.Base}
			if d.Verifies() {
				changes["fix_verified"], changes["status"], changes["outcome"] = true, "resolved", "confirmed"
			}
		}
		for key, value := range changes {
			f.fields[key], _ = json.Marshal(value)
		}
		var data bytes.Buffer
		encoder := json.NewEncoder(&data)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := errors.Join(encoder.Encode(f.fields), session.WriteFile(f.file, data.Bytes())); err != nil {
			return fmt.Errorf("cannot record the measurement: %w", err)
		}
	}
	return nil
}

// Package sarif writes a report's findings as SARIF 2.1.0, within the limits of GitHub code scanning.
package sarif

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

// Code scanning shows 5,000 results of a run and takes 10 MB after compression.
const (
	maxResults = 5000
	maxMessage = 1800
)

// anchor is where a finding is put that has no place in the repository, since code scanning wants one.
const anchor = "guardprobe.yaml"

type object = map[string]any

// Write writes one run with a result for each finding. If there are too many, the least pressing are left out.
func Write(w io.Writer, r *report.Report) error {
	findings, notes := text.Ranked(r), slices.Clone(r.Notes)
	if more := len(findings) - maxResults; more > 0 {
		findings, notes = findings[:maxResults], append(
			notes,
			fmt.Sprintf("The JSON report has %s.", text.Count(more, "more finding")),
		)
	}
	compared := slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Known })
	rules, results, ruleIndex := []object{}, []object{}, map[report.Kind]int{}
	for _, f := range findings {
		if _, ok := ruleIndex[f.Kind]; !ok {
			ruleIndex[f.Kind], rules = len(rules), append(rules, ruleFor(f))
		}
		results = append(results, result(r, f, ruleIndex[f.Kind], compared))
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{
				"name": "guardprobe", "version": r.Producer.Version, "rules": rules,
				"informationUri": "https://github.com/guardprobe/guardprobe",
			}},
			"invocations": []object{invocation(r, notes)},
			"results":     results,
		}},
	})
}

// invocation calls every run successful that came to its end. Code scanning drops all the results of any other, and
// leaves the earlier alerts as they are.
func invocation(r *report.Report, notes []string) object {
	notifications := []object{}
	for _, note := range notes {
		notifications = append(notifications, object{"level": "note", "message": message(note)})
	}
	if r.Exit == report.ExitNotVerified {
		notifications = append(notifications, object{"level": "warning", "message": message(text.Closing(r))})
	}
	return object{
		"executionSuccessful":        r.Exit != report.ExitInterrupted && r.Exit != report.ExitCannotRun,
		"exitCode":                   r.Exit,
		"exitCodeDescription":        text.Outcome(r),
		"toolExecutionNotifications": notifications,
	}
}

// result describes a finding. SARIF wants a baseline state on every result or on none, which compared decides.
func result(r *report.Report, f report.Finding, rule int, compared bool) object {
	suppressions := []object{}
	if f.Approved {
		suppressions = append(
			suppressions,
			object{"kind": "external", "status": "accepted", "justification": "Approved with --approve."},
		)
	}
	if f.Known {
		suppressions = append(
			suppressions,
			object{"kind": "external", "status": "accepted", "justification": "Known from the baseline."},
		)
	}
	// Code scanning ignores suppressions, and would fail a pull request for an approved error.
	severity, body := level(f), text.Body(f)
	switch {
	case f.Approved:
		severity, body = "note", "Approved: "+body
	case f.Known:
		severity, body = "note", "Known: "+body
	}
	out := object{
		"ruleId": f.Kind, "ruleIndex": rule, "level": severity,
		"message":   message(body),
		"locations": []object{location(r, f)},
		// Code scanning reads no other fingerprint. The one that upload-sarif would work out needs a checkout, changes
		// with the lines below, and is the same for two findings on one line.
		"partialFingerprints": object{"primaryLocationLineHash": f.ID + ":1", "guardprobe/v1": f.ID},
		"suppressions":        suppressions,
	}
	switch {
	case f.Known:
		out["baselineState"] = "unchanged"
	case compared:
		out["baselineState"] = "new"
	}
	return out
}

func level(f report.Finding) string {
	if f.Level == report.LevelError {
		return "error"
	}
	return "warning"
}

func location(r *report.Report, f report.Finding) object {
	file, line := f.File, f.Line
	if !fs.ValidPath(file) {
		file, line = anchor, 0
		if r.Fix != nil && len(r.Fix.Reverted) > 0 && fs.ValidPath(r.Fix.Reverted[0]) {
			file = r.Fix.Reverted[0]
		}
	}
	// A colon would make the path's start a scheme.
	uri := strings.NewReplacer("%2F", "/", ":", "%3A").Replace(url.PathEscape(file))
	return object{"physicalLocation": object{
		"artifactLocation": object{"uri": uri, "uriBaseId": "%SRCROOT%"},
		"region":           object{"startLine": max(line, 1)},
	}}
}

// Even in SARIF's plain text, brackets make a link and braces a placeholder.
var plain = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func message(s string) object {
	return object{"text": plain.Replace(cmp.Or(text.Cut(text.Lines(s), maxMessage), "(no message)"))}
}

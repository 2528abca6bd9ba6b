package judge

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/guardprobe/guardprobe/report"
)

// Merge joins the reports of all shards of one run.
func Merge(shards []*report.Report) (*report.Report, error) {
	if err := complete(shards); err != nil {
		return nil, err
	}
	first := shards[0]
	b := New(first.Command, Terms{})
	header := &b.Header
	header.Subject, header.Base, header.Producer = first.Subject, first.Base, first.Producer
	header.Sandboxed, header.Sources = true, map[string]string{}
	var totals report.Totals
	for _, shard := range shards {
		maps.Copy(header.Sources, shard.Sources)
		header.Strict = header.Strict || shard.Strict
		header.Sandboxed = header.Sandboxed && shard.Sandboxed
		b.Runners(shard.Runners...)
		for _, note := range shard.Notes {
			b.Note("%s", note)
		}
		for _, finding := range shard.Findings {
			b.addFinding(finding)
		}
		b.guards = append(b.guards, shard.Guards...)
		b.unverified = b.unverified || shard.Unverified
		totals.Defects += shard.Totals.Defects
		totals.Runs += shard.Totals.Runs
		totals.Seconds = max(totals.Seconds, shard.Totals.Seconds)
	}
	merged := b.Finish(false)
	merged.Totals = totals
	return merged, nil
}

func complete(shards []*report.Report) error {
	if len(shards) == 0 {
		return errors.New("there is no report to merge; name the JSON report of each shard")
	}
	first := shards[0]
	var seen []int
	for i, r := range shards {
		switch {
		case r.Shard == nil || r.Shard.Index < 1 || r.Shard.Index > r.Shard.Count:
			return fmt.Errorf("report %d is not a shard's; write each with --shard I/N", i+1)
		case r.Exit == report.ExitInterrupted:
			return fmt.Errorf("shard %d was interrupted; run it again", r.Shard.Index)
		case r.Subject.Commit != first.Subject.Commit || r.Subject.Tree != first.Subject.Tree:
			return fmt.Errorf("shards %d and %d measured different trees (%.12s and %.12s); "+
				"run them on the same commit, and write their reports outside the checkout",
				first.Shard.Index, r.Shard.Index, first.Subject.Tree, r.Subject.Tree)
		case r.Command != first.Command || r.Shard.Count != first.Shard.Count || r.Shard.Scope != first.Shard.Scope:
			return fmt.Errorf("shards %d/%d and %d/%d are not of one run; give each the same command, paths and count",
				first.Shard.Index, first.Shard.Count, r.Shard.Index, r.Shard.Count)
		case slices.Contains(seen, r.Shard.Index):
			return fmt.Errorf("shard %d is given twice; name each report once", r.Shard.Index)
		}
		seen = append(seen, r.Shard.Index)
	}
	for index := 1; index <= first.Shard.Count; index++ {
		if !slices.Contains(seen, index) {
			return fmt.Errorf("shard %d of %d is missing; run it, and name its report too", index, first.Shard.Count)
		}
	}
	return nil
}

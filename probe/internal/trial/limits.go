package trial

import (
	"cmp"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Time limits only end a run that would not end by itself. They are wide enough that load does not reach them.
const (
	cleanLimit = 10 * time.Minute // For a clean run, of which nothing is known yet.

	// A run under a defect gets a multiple of the clean run's time, and room for compiling what the defect changed.
	slowdown    = 10
	testRoom    = 20 * time.Second
	commandRoom = 2 * time.Minute

	// Many generated defects keep a test waiting, so those get less room, and a runaway is stopped by its steps.
	screenRoom  = 1300 * time.Millisecond
	carefulRoom = 3300 * time.Millisecond
	patientRoom = 35 * time.Second // For a test whose own time-out may be its assertion.
	workFactor  = 6
	workRoom    = 30_000
	carefulWork = 20 // How much more work a careful run may do.
)

var rooms = map[model.Effort]time.Duration{
	model.Quick:   screenRoom,
	model.Careful: carefulRoom,
	model.Patient: patientRoom,
}

// timeLimit returns the limit for a run of a guard under a defect that somebody chose, or on clean code.
func (p *Pool) timeLimit(record *model.Record) time.Duration {
	limit := cleanLimit
	if record.Sound() {
		limit = slowdown*record.Baseline().Elapsed + testRoom
		if record.Guard.File == "" {
			limit += commandRoom
		}
	}
	return cmp.Or(p.Timeout, limit)
}

// bounded returns a job for some guards under a generated defect.
func (p *Pool) bounded(effort model.Effort, d model.Defect, records ...*model.Record) job {
	j := job{records: records, defect: d}
	j.timeout = rooms[effort]
	j.watch.Careful, j.watch.Work = effort > model.Quick, workRoom
	for _, record := range records {
		j.timeout += slowdown * record.Baseline().Elapsed
		j.watch.Work += workFactor * record.Baseline().Work
	}
	if effort > model.Quick {
		j.watch.Work *= carefulWork
	}
	if p.Timeout > 0 {
		j.timeout = min(j.timeout, p.Timeout)
	}
	return j
}

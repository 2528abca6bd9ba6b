package session

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/guardprobe/guardprobe/report"
)

// A Shard is one of several shares of the guards. The zero Shard is all of them.
type Shard struct {
	Index, Count int // Index counts from 1.
}

// TakeShard makes the run one share of some work. scope is all that says which work that is.
func (s *Session) TakeShard(shard Shard, scope ...any) error {
	if shard == (Shard{}) {
		return nil
	}
	if shard.Index < 1 || shard.Index > shard.Count {
		return fmt.Errorf("there is no shard %d of %d; they count from 1 up to their number", shard.Index, shard.Count)
	}
	s.shard = shard
	digest := fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", scope)))
	s.Report.Header.Shard = &report.Shard{Index: shard.Index, Count: shard.Count, Scope: digest}
	return nil
}

// Sharded reports whether the run is only one share of the work.
func (s *Session) Sharded() bool { return s.shard != Shard{} }

// InShard reports whether this run takes the guard with this key. The share depends on nothing else, so a guard stays
// in its shard as others come and go.
func (s *Session) InShard(key string) bool {
	sum := sha256.Sum256([]byte(key))
	return !s.Sharded() || int(binary.BigEndian.Uint32(sum[:])>>1)%s.shard.Count == s.shard.Index-1
}

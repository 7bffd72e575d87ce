// Package counters is the example of docs/tasks/scaling.md: two counts that different goroutines keep, before and after padding.
package counters

import "sync/atomic"

type stats struct {
	hits   atomic.Int64
	misses atomic.Int64
}

func (s *stats) hit() { s.hits.Add(1) }

func (s *stats) miss() { s.misses.Add(1) }

type paddedStats struct {
	hits   atomic.Int64
	_      [64]byte
	misses atomic.Int64
}

func (s *paddedStats) hit() { s.hits.Add(1) }

func (s *paddedStats) miss() { s.misses.Add(1) }

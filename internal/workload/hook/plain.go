package hook

import (
	"cmp"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
)

// HasCompany is the reason for a benchmark that needs more than the one core that a probe sees.
const HasCompany = "it works with other goroutines or threads"

// WhyPlain returns why a benchmark can have no quiet figure, or "". It takes the series
// of several processes, since a busy host can make any one of them look odd.
func WhyPlain(all []*Series) string {
	holds := func(test func(*Series) bool) bool {
		passed := 0
		for _, s := range all {
			if test(s) {
				passed++
			}
		}
		return 3*passed > 2*len(all)
	}
	const dependsOnN = "its time per iteration depends on b.N"
	// A sibling can double either time in one process, but not the same one in most of several.
	const several = 4
	alike := 2.5
	if len(all) >= several {
		alike = 1.15
	}
	for _, reason := range []struct {
		test func(*Series) bool
		text string
	}{
		{is(parallel), "it uses RunParallel"},
		{is(ownTime), "it reports its own ns/op"},
		{(*Series).isLong, "its iterations take over 5 ms"},
		{(*Series).hasFewChunks, "its set-up is too slow to repeat for each chunk; b.Loop would run it once"},
		{(*Series).waits, "it sleeps or waits"},
		{(*Series).hasCompany, HasCompany},
		{(*Series).timesItsSetUp, "its set-up is timed too; b.ResetTimer or b.Loop would leave that out"},
		{isSlowerInChunks(alike), dependsOnN},
		{isFasterInChunks(alike), dependsOnN},
	} {
		if holds(reason.test) {
			return reason.text
		}
	}
	return ""
}

func is(k kind) func(*Series) bool { return func(s *Series) bool { return s.kind == k } }

func (s *Series) isLong() bool { return s.kind == long }

// hasFewChunks holds for a long one too, since iterations near that limit fall on either side of it.
func (s *Series) hasFewChunks() bool {
	return s.isLong() || s.kind == inCalls && len(s.chunks) < 2*quiet.LeastChunks
}

// busyCores is the process's CPU time over the time that passed. The median
// leaves out the collector, and the moments when the host took the CPU away.
func busyCores(chunks []chunk) float64 {
	shares := make([]float64, len(chunks))
	for i, c := range chunks {
		shares[i] = c.cpu / c.wall
	}
	return stats.Median(shares)
}

// leastBusy is the share of a chunk for which a benchmark that never waits is on its CPU.
const leastBusy = 0.8

func (s *Series) waits() bool { return len(s.chunks) > 0 && busyCores(s.chunks) < leastBusy }

func (s *Series) hasCompany() bool {
	calm := withoutCollector(s.chunks)
	if len(calm) < quiet.LeastChunks {
		return false
	}
	wall := func(c chunk) float64 { return c.wall }
	// Another thread's CPU time is booked only now and then, so this takes the total,
	// less all that the collector can have had.
	collecting := sum(s.chunks, wall) - sum(calm, wall)
	cpu := sum(s.chunks, func(c chunk) float64 { return c.cpu })
	cores := (cpu - float64(runtime.NumCPU()-1)*collecting) / sum(s.chunks, wall)
	if cores > 1.5 {
		return true
	}
	schedules := make([]float64, len(calm))
	for i, c := range calm {
		schedules[i] = c.schedules
	}
	const sampled = 8 // the runtime counts one in that many
	switch {
	case s.kind == inLoop && s.stopsItsTimer():
		return false // each stop wakes the runtime's own goroutines
	case len(calm) < len(s.chunks):
		return stats.Median(schedules) > 1 // so does each collection, for a while after it
	}
	return sampled*floats.Sum(schedules) > float64(len(calm))
}

// stopsItsTimer allows for one stop around the set-up.
func (s *Series) stopsItsTimer() bool {
	return slices.ContainsFunc(s.chunks, func(c chunk) bool { return c.restarts > 1 || c.restarts > 0 && s.kind == inLoop })
}

const mostFixedShare = 0.25

func (s *Series) timesItsSetUp() bool { return s.fixedShare > mostFixedShare }

// againstUsual returns the time of an iteration in chunks over that in the usual run, or 1 where those are the same run.
func (s *Series) againstUsual() float64 {
	if s.kind != inCalls || len(s.chunks) == 0 {
		return 1
	}
	return meanNanos(withoutStalls(s.chunks)) / cmp.Or(s.usualNanos, 1)
}

func isSlowerInChunks(alike float64) func(*Series) bool {
	return func(s *Series) bool { return s.againstUsual() > alike*alike }
}

// isFasterInChunks tells, among others, a cost that comes only after more iterations than a chunk has.
func isFasterInChunks(alike float64) func(*Series) bool {
	return func(s *Series) bool {
		limit := 1 / alike
		if len(withoutCollector(s.chunks)) < len(s.chunks) {
			limit /= alike // the usual run pays for a heap that is still growing
		}
		return s.againstUsual() < limit && !s.stopsItsTimer()
	}
}

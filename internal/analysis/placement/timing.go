package placement

import (
	"cmp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// roofs is a host's figures for each way in which a workload can have been timed.
type roofs struct{ delivered, quiet *profile.Profile }

// matching returns the roof that w is held to. A benchmark that has quiet cycles is held to
// the quiet roof if that is whole, and then w takes the time of those cycles.
func (r roofs) matching(w *Workload, b *profile.Benchmark) *profile.Profile {
	cycles := amount(b, string(record.QuietCycles))
	if cycles == 0 || w.Threads > 1 {
		return r.delivered
	}
	peak, _ := w.peakCase(w.kindOfWork())
	needed := []record.Name{peak}
	for level := range w.Traffic {
		for _, mode := range record.Modes(level) {
			needed = append(needed, record.Name{Family: record.Memory, Level: level, Policy: w.Policy, Mode: mode})
		}
	}
	for _, name := range needed {
		if r.quiet.Find(name) == nil && r.delivered.Find(name) != nil {
			w.note(NoQuietRoof{})
			return r.delivered
		}
	}
	// The peak's own clock makes the share of it exact, even where wide vectors lower the clock.
	clocked := cmp.Or(r.quiet.Find(peak), &profile.Case{})
	if clocked.Second == nil {
		return r.delivered
	}
	w.Quiet, w.Nanos = true, cycles*clocked.Second.Median/clocked.Median
	w.GOPs = w.Ops / w.Nanos
	w.note(TimedQuietly{})
	return r.quiet
}

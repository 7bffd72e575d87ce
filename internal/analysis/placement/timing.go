package placement

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// roofs is a host's figures for each way in which a workload can have been timed.
type roofs struct{ delivered, atBest *profile.Profile }

// matching returns the roof that w is held to, or nil if a neighbour has made them incomparable. A benchmark that
// has quiet cycles is held to the quiet roof if its limits have one, and then w takes the time of those cycles.
func (r roofs) matching(w *Workload, b *profile.Benchmark) *profile.Profile {
	peak, _ := w.peakCase(w.kindOfWork())
	limits := w.limitsIn(r.delivered, peak)
	cycles, clocked := amount(b, string(record.QuietCycles)), cmp.Or(r.atBest.Find(peak), &profile.Case{})
	lacksQuiet := func(c *profile.Case) bool { return c.Quiet == nil }
	if cycles > 0 && w.Threads == 1 && clocked.Second != nil && !slices.ContainsFunc(limits, lacksQuiet) {
		// The peak's own clock makes the share of it exact, even where wide vectors lower the clock.
		w.Quiet, w.Nanos = true, cycles*clocked.Second.Median/clocked.Median
		w.GOPs = w.Ops / w.Nanos
		w.note(TimedQuietly{})
		return r.atBest
	}
	// What the suite delivered is a fair roof only for a workload that had as much of the core.
	const muchQuieter = 0.3
	wasQuieter := func(c *profile.Case) bool {
		return c.WasProbed() && amount(b, string(record.QuietShare)) > c.QuietShare()+muchQuieter
	}
	p := r.delivered
	if w.beats(p) || slices.ContainsFunc(limits, wasQuieter) {
		p = r.atBest
		wasNeverQuiet := func(c *profile.Case) bool { return c.WasProbed() && lacksQuiet(c) && c.QuietShare() < muchQuieter }
		if w.Threads == 1 && slices.ContainsFunc(limits, wasNeverQuiet) {
			return nil
		}
	} else if cycles > 0 && w.Threads == 1 {
		w.note(NoQuietRoof{})
	}
	return p
}

// trial returns w's roof in a profile and its tightest link, and leaves w as it is.
func (w *Workload) trial(p *profile.Profile) *Workload {
	copied := &Workload{
		DType: w.DType, Policy: w.Policy, Threads: w.Threads, Nanos: w.Nanos, Ops: w.Ops, GOPs: w.GOPs,
		Mix: w.Mix, kind: w.kind, Traffic: map[roofline.Level]*Link{},
	}
	for level, link := range w.Traffic {
		copied.Traffic[level] = new(*link)
	}
	copied.findRoof(p)
	return copied
}

// beats counts a workload that is over the peak even if findPeak has raised its roof for adds that it may not have.
func (w *Workload) beats(p *profile.Profile) bool {
	roof := w.trial(p).Roof
	return roof != nil && (roof.Fraction > aboveRoof || roof.Peak.Kind == record.FMAAdd && w.Mix == nil)
}

// limitsIn returns the cases that set w's roof.
func (w *Workload) limitsIn(p *profile.Profile, peak record.Name) []*profile.Case {
	tried := w.trial(p)
	return p.Select(func(n record.Name) bool {
		isOfLink := n.Family == record.Memory && n.Level == tried.Level && n.Policy == w.Policy &&
			n.Mode != record.Zero && n.Mode != record.Triad
		return n == peak || isOfLink && tried.Roof != nil && tried.Roof.Bound == MemoryBound
	})
}

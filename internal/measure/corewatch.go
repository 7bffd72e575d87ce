package measure

import (
	"context"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// coreWatch is what a session knows of its cores' widths, and the time that it has left to wait for quiet ones.
type coreWatch struct {
	classOf map[int]*coreClass // by CPU
	classes []*coreClass
	// patience is earned by sampling, so that a sibling that never rests lengthens a run by a known share.
	patience time.Duration
}

// coreClass is cores of one width.
type coreClass struct {
	gauge quiet.Gauge
	width float64 // the gauge's latest answer
	// narrowest is the least width that a quiet figure rests on, or 0.
	narrowest  float64
	calibrated bool
}

func newCoreWatch(host *topology.Host, floor float64) coreWatch {
	l := coreWatch{classOf: map[int]*coreClass{}}
	for _, core := range host.Cores {
		for len(l.classes) <= core.Class {
			l.classes = append(l.classes, &coreClass{gauge: quiet.Gauge{Floor: floor}})
		}
		for _, cpu := range core.CPUs {
			l.classOf[cpu] = l.classes[core.Class]
		}
	}
	return l
}

// observe learns from a window's probes, and adds each worker's chunks to its tally.
func (l *coreWatch) observe(jobs []*team.Job, results []team.Result, tallies []quiet.Tally) {
	for i, job := range jobs {
		l.classOf[job.CPU].gauge.Observe(results[i].Series)
	}
	for _, class := range l.classes {
		class.width = class.gauge.FullWidth()
	}
	for i, job := range jobs {
		tallies[i].Add(results[i].Series, l.classOf[job.CPU].width)
	}
}

// rely notes that quiet figures of the jobs are about to be printed.
func (l *coreWatch) rely(jobs []*team.Job) {
	for _, job := range jobs {
		if class := l.classOf[job.CPU]; class.narrowest == 0 || class.width > 0 && class.width < class.narrowest {
			class.narrowest = class.width
		}
	}
}

// takeBackFalseQuiet is for a sibling that kept one pace from the start of the run, and then rested.
func (s *Session) takeBackFalseQuiet() {
	const clearlyWider = 1.02
	if !slices.ContainsFunc(s.coreWatch.classes,
		func(c *coreClass) bool { return c.narrowest > 0 && c.width > clearlyWider*c.narrowest }) {
		return
	}
	for _, class := range s.coreWatch.classes {
		class.narrowest = 0
	}
	for _, b := range s.bound {
		b.quietSamples = 0
		clear(b.held)
	}
	s.pending = append(s.pending, record.Line{NotQuiet: true})
	s.warn("The core proved to be wider than it first seemed, so it was shared all that time. " +
		"The quiet figures from before then are left out.")
}

// probes reports whether a case can have quiet figures. The probe sees only its own
// core, so those of several workers add up only for what each core owns.
func (s *Session) probes(c *Case) bool {
	switch {
	case len(s.clock) == 0 || len(s.width) == 0:
		return false
	case len(c.Workers) == 1:
		return true
	case c.Name.Policy == roofline.Logical || c.tier() == record.Deep: // the workers may be each other's siblings
		return false
	case c.Name.Level == roofline.L1 || c.Name.Level == roofline.L2:
		return !slices.ContainsFunc(c.Workers, func(w Worker) bool { return !w.ownsCache })
	}
	return c.Name.Level == ""
}

// calibrate gives each gauge a start, so that the first short samples are not judged by their own few probes.
func (s *Session) calibrate(ctx context.Context) {
	const attempts, length = 4, 5 * time.Millisecond
	for _, c := range s.Cases {
		if !s.probes(c) {
			continue
		}
		for _, w := range c.Workers {
			class := s.coreWatch.classOf[w.CPU]
			if class.calibrated {
				continue
			}
			class.calibrated = true
			clock := firstAsAdds(s.clock)
			job := &team.Job{CPU: w.CPU, Slow: c.slow, Loop: clock.Loop, Clock: clock, Width: firstAsAdds(s.width)}
			b := &binding{jobs: []*team.Job{job}, work: []int{1}}
			for attempt := 0; attempt < attempts && class.width == 0; attempt++ {
				s.measure(ctx, b, 0, length, make([]quiet.Tally, 1))
			}
		}
	}
}

// awaitQuiet goes on with a sample that has too few quiet chunks, if its case is short of
// quiet figures. The delivered figures do not include that time.
func (s *Session) awaitQuiet(ctx context.Context, c *Case, length time.Duration, tallies []quiet.Tally) {
	const (
		window       = 13 // chunks
		leastLongest = 9 * time.Millisecond
		reserve      = 10 // samples' lengths
	)
	earned := length / 2
	if s.Options.Quick {
		earned = length / 3
	}
	s.coreWatch.patience += earned
	b := s.bound[c]
	if 4*b.quietSamples >= 3*(b.samples+1) {
		return
	}
	// The last of the patience is kept for the roof, on which the gate and the fits rest most.
	longest := min(s.coreWatch.patience-reserve*s.Options.SampleTime, max(leastLongest, length))
	if !c.Name.Family.Row().Judged {
		longest = min(longest, length)
	}
	if c.tier() == record.Main && c.Name.PerCycleUnit() != "" {
		longest = min(s.coreWatch.patience, max(leastLongest, 3*length))
	}
	start := time.Now()
	for !b.held.complete(tallies) && time.Since(start) < longest && ctx.Err() == nil {
		s.measure(ctx, b, 0, team.TimeFor(window), tallies)
	}
	s.coreWatch.patience -= time.Since(start)
}

// heldTallies has the quiet chunks of some workers wait for those of the others. On a busy host, all cores
// are seldom quiet in one sample. Each tally goes into one figure at most.
type heldTallies map[int]quiet.Tally

// complete reports whether every worker has enough, in a sample's tallies or held.
func (h heldTallies) complete(tallies []quiet.Tally) bool {
	for worker, t := range tallies {
		if _, isHeld := h[worker]; !isHeld && !t.Enough() {
			return false
		}
	}
	return true
}

func (h heldTallies) keep(tallies []quiet.Tally) {
	for worker, t := range tallies {
		if t.Enough() {
			h[worker] = t
		}
	}
}

// take returns the tallies with the held ones in the place of those that are short, and forgets them.
func (h heldTallies) take(tallies []quiet.Tally) []quiet.Tally {
	tallies = slices.Clone(tallies)
	for worker, t := range h {
		if !tallies[worker].Enough() {
			tallies[worker] = t
		}
	}
	clear(h)
	return tallies
}

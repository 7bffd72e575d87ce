package causes

import "github.com/ridgeline-go/ridgeline/internal/analysis/tuning"

// suspects is what could stall a group, in cycles or in mispredicts.
type suspects struct {
	// bare is the model's time with no stalls, and missing that with all the simulated misses.
	bare, missing, missStalls float64
	// links is the time that its streams take, and strided the part of those that take long steps.
	links, strided         float64
	mispredicts, learnable float64
}

func (f *fit) findSuspects() []suspects {
	all := make([]suspects, len(f.groups))
	_, bare := f.estimate(func(*group) float64 { return noStalls })
	_, missing := f.estimate(func(*group) float64 { return allMisses })
	for i := range all {
		all[i] = suspects{bare: bare[i].Total(), missing: missing[i].Total(), missStalls: stalls(&missing[i])}
	}
	for i, in := range f.own {
		s := &all[in.Group]
		if s.mispredicts += in.Mispredicts; in.Repeated && f.tuned.LongestLoop*in.Mispredicts > in.Executed {
			s.learnable += in.Mispredicts
		}
		if f.model.IsScattered(i) {
			continue
		}
		cycles := f.model.LinkCycles(f.scenario.Core, i).Total()
		s.links += cycles
		if in.MissesEachTime() { // long steps also miss the TLB, and cost far more than their bytes
			s.strided += cycles
		}
	}
	return all
}

// boundSettings says how far along its way each group may go.
func (f *fit) boundSettings(quiet bool) {
	tuned := f.tuned
	for i, s := range f.findSuspects() {
		g := &f.groups[i]
		g.slack, g.high = tuned.Usual, allMispredicts
		if !quiet {
			g.slack = tuned.Loose
		}
		switch {
		case g.measured <= tuned.Tight*s.bare:
			g.high = noStalls
		case s.missing > g.measured:
			g.together, g.high = true, 1
		case max(s.links, s.missStalls) > tuned.Weighty*g.measured, s.strided > tuned.WeightyIfStrided*g.measured:
			g.high = fartherMisses
		case s.isLearned(g.measured, quiet, tuned):
			g.high = allMisses
		}
	}
}

// isLearned allows for a real predictor's learning a short input by heart, which the simulated one cannot.
// It takes more time than instruction fetch or a neighbour could explain to show that it has not.
func (s suspects) isLearned(measured float64, quiet bool, tuned tuning.Fit) bool {
	otherwiseExplained := tuned.NotLearnedIfShared
	if quiet {
		otherwiseExplained = tuned.NotLearned
	}
	return s.learnable <= tuned.Remembered && s.learnable > tuned.MostlyLearnable*s.mispredicts && measured < otherwiseExplained*s.missing
}

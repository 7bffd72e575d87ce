package causes

// How many times the model's time the code can take with no stall at all.
const (
	tight = 1.08 // for a plain loop
	usual = 1.15 // for branchy code
	loose = 1.3  // for either, without a quiet time
)

// suspects is what could stall a group, in cycles or in mispredicts.
type suspects struct {
	// bare is the model's time with no stalls, and missing that with all the simulated misses.
	bare, missing, missStalls float64
	// links is the time that its streams take, and strided the part of those that take long steps.
	links, strided         float64
	mispredicts, learnable float64
}

func (f *fit) findSuspects() []suspects {
	// The end of a longer loop lies beyond the history that a predictor keeps.
	const longestLoop = 64
	all := make([]suspects, len(f.groups))
	_, bare := f.estimate(func(*group) float64 { return noStalls })
	_, missing := f.estimate(func(*group) float64 { return allMisses })
	for i := range all {
		all[i] = suspects{bare: bare[i].Total(), missing: missing[i].Total(), missStalls: stalls(&missing[i])}
	}
	for i, in := range f.own {
		s := &all[in.Group]
		if s.mispredicts += in.Mispredicts; in.Repeated && longestLoop*in.Mispredicts > in.Executed {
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
	const weighty, weightyIfStrided, farTooSlow = 0.3, 0.05, 1.5
	for i, s := range f.findSuspects() {
		g := &f.groups[i]
		g.slack, g.high = usual, allMispredicts
		if !quiet {
			g.slack = loose
		}
		if nearItsRoof := s.links > g.measured/2; nearItsRoof {
			g.slack = tight
		}
		switch {
		case g.measured <= tight*s.bare:
			g.high = noStalls
		case g.measured <= loose*s.bare && s.missing > farTooSlow*g.measured:
			g.high = noStalls // the misses cannot be real
		case s.missing > g.measured:
			g.together, g.high = true, 1
		case max(s.links, s.missStalls) > weighty*g.measured, s.strided > weightyIfStrided*g.measured:
			g.high = fartherMisses
		case s.isLearned(g.measured, quiet):
			g.high = allMisses
		}
	}
}

// isLearned allows for a real predictor's learning a short input by heart, which the simulated one cannot.
// It takes more time than instruction fetch or a neighbour could explain to show that it has not.
func (s suspects) isLearned(measured float64, quiet bool) bool {
	const remembered, most = 4000, 0.7
	otherwiseExplained := 2.5
	if quiet {
		otherwiseExplained = 1.7
	}
	return s.learnable <= remembered && s.learnable > most*s.mispredicts && measured < otherwiseExplained*s.missing
}

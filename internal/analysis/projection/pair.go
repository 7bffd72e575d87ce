package projection

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// side is one of two hosts.
type side struct {
	delivered, atBest *profile.Profile
	// core is nil without the Core family, which --quick leaves out.
	core *pipeline.Core
}

func sideOf(p *profile.Profile) side {
	return side{p, p.AtBest(), pipeline.CoreOf(p, tuning.Default().Core)}
}

// slowdown returns how many times as wide its core is as what the neighbours left of it. It must have a core.
func (s side) slowdown() float64 {
	return max(1, s.core.PerCycle[record.Width]*s.core.GHz/s.delivered.Find(record.CoreCase(record.Width)).Median)
}

// pair is the host that some code ran on, and the one that it is to run on. Its factors say how many times as long something takes there.
type pair struct{ from, to side }

// factorOf compares a case at its best on both. The range also holds what they delivered beside their neighbours.
func (p pair) factorOf(name record.Name, threads int) (factor Range, known bool) {
	figure := func(of *profile.Profile) float64 {
		if name.Family == record.Core { // which has no policy
			return cmp.Or(of.Find(name), &profile.Case{}).Median
		}
		return of.Rate(name, threads)
	}
	noise := func(of *profile.Profile) Range {
		c := cmp.Or(of.Limit(name), of.Limit(name.Under(record.PolicyFor(threads))))
		if c == nil {
			return exactly(1)
		}
		return noiseOf(&c.Summary)
	}
	from, to := figure(p.from.atBest), figure(p.to.atBest)
	if from == 0 || to == 0 {
		return Range{}, false
	}
	factor = noise(p.from.atBest).times(noise(p.to.atBest).inverse()).scaled(from / to).or(figure(p.from.delivered) / figure(p.to.delivered))
	if name.Level == roofline.L3 {
		factor = factor.times(within(sharedCacheError))
	}
	if name.Under(roofline.Single).Unit().Facts().Better == record.Lower {
		return factor.inverse(), true
	}
	return factor, true
}

func (p pair) clock() (Range, bool) { return p.factorOf(record.Name{Family: record.Clock}, 1) }

// ordinary is for code of which nothing is known: the mean over the rates that most code leans on.
// Code that waits for its own results gains only the clock, so the range holds that too. Both hosts must have one.
func (p pair) ordinary(threads int) Range {
	clock, _ := p.clock()
	factor := clock
	if p.from.core != nil && p.to.core != nil {
		kinds, product := []record.Kind{record.Width, record.Adds, record.Loads, record.Stores}, 1.0
		for _, kind := range kinds {
			own := clock.Likely * p.from.core.PerCycle[kind] / p.to.core.PerCycle[kind]
			product, factor = product*own, factor.or(own)
		}
		factor.Likely = math.Pow(product, 1/float64(len(kinds)))
	} else if p.differs() {
		factor = factor.times(within(unknownCore))
	}
	return factor.scaled(p.crowding(threads))
}

// crowding is how many times as many threads share each core there.
func (p pair) crowding(threads int) float64 {
	onEach := func(s side) float64 {
		return max(1, float64(threads)/float64(cmp.Or(s.delivered.Workers(roofline.Physical), threads)))
	}
	return onEach(p.to) / onEach(p.from)
}

func (p pair) differs() bool {
	return len(p.from.delivered.Machine().Differences(p.to.delivered.Machine())) > 0
}

// doubt returns a method's error between two kinds of host, or else that between two hosts of one kind.
func (p pair) doubt(times float64) Range {
	if !p.differs() {
		times = sameKindError
	}
	return within(times)
}

// cacheFactor returns how many times as large a cache is there. It is 1 where that is not known.
// A shared cache's measured size varies from run to run, so it counts only where the hosts plainly differ.
func (p pair) cacheFactor(level roofline.Level) float64 {
	from, to := p.from.delivered, p.to.delivered
	if from.UsableSize(level) == 0 || to.Topology == nil && to.UsableSize(level) == 0 {
		return 1
	}
	factor := float64(to.UsableSize(level)) / float64(from.UsableSize(level))
	bothSwept := len(from.Levels) > 0 && len(to.Levels) > 0
	if from.DeclaredSize(level) == to.DeclaredSize(level) && (!bothSwept || max(factor, 1/factor) < profile.Agreement) {
		return 1
	}
	return factor
}

// lacks reports whether only the first host has an extension.
func (p pair) lacks(feature string) bool {
	return slices.Contains(p.from.delivered.Features, feature) && !slices.Contains(p.to.delivered.Features, feature) && len(p.to.delivered.Features) > 0
}

// vectorChange is how the other host's vector instructions differ.
type vectorChange int

const (
	sameVectors vectorChange = iota
	wider
	narrower
	// otherGeneration is from before AVX2 to after it, or back. Libraries have quite other code for the two.
	otherGeneration
)

func (p pair) vectors() vectorChange {
	switch back, widest := (pair{p.to, p.from}), []string{"avx512f", "sve"}; {
	case p.lacks("avx2") || back.lacks("avx2"):
		return otherGeneration
	case slices.ContainsFunc(widest, p.lacks):
		return narrower
	case slices.ContainsFunc(widest, back.lacks):
		return wider
	}
	return sameVectors
}

// architectureOf returns "" if a text does not say.
func architectureOf(platform string) string {
	_, arch, _ := strings.Cut(platform, "/")
	return arch
}

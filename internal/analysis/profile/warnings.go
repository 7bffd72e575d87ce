package profile

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// SpreadLimit is the interquartile range, over the median, above which a case is noisy.
const SpreadLimit = 0.15

func (p *Profile) warn(w Warning) { p.Warnings = append(p.Warnings, w) }

func (p *Profile) findWarnings() {
	p.gatherWarnings()
	doubts, others := phrase.Doubts(p.Warnings)
	p.Warnings = slices.Concat(doubts, others)
}

func (p *Profile) gatherWarnings() {
	d := p.Diagnostics
	for _, problem := range d.Problems {
		p.warn(InputProblem{Text: problem})
	}
	if d.Partial {
		p.warn(Partial{Completed: d.RoundsCompleted, Planned: d.RoundsPlanned})
	}
	// A brief report shows only the first few warnings, and a hole in the roof must be among them.
	p.warnOfSkips(isOfMemory)
	p.Warnings = append(p.Warnings, d.Notes...)
	if len(p.Cases) == 0 {
		p.warnOfSkips(isNotOfMemory)
		return
	}
	if p.Options.Incidental {
		p.warn(OnlyControls{})
		p.warnOfSkips(isNotOfMemory)
		return
	}
	p.warnOfCases()
	p.warnOfDecline()
	p.warnOfLevels()
	p.warnOfNeighbours()
	p.warnOfSkips(isNotOfMemory)
	p.warnOfGaps()
}

func (p *Profile) warnOfCases() {
	if some, found := p.some(func(c *Case) bool { return c.Setup == nil }); found {
		p.warn(FactsMissing{Some: some})
	}
	if some, found := p.some(func(c *Case) bool { return c.Setup != nil && !c.Setup.Pinned }); found {
		p.warn(Unpinned{Some: some})
	}
	if some, found := p.some(func(c *Case) bool { return c.Interval == nil }); found {
		p.warn(NoInterval{Some: some})
	}
	if some, found := p.some((*Case).spreadsWidely); found {
		p.warn(WideSpread{Some: some})
	}
	if some, found := p.some((*Case).lacksQuietChunks); found {
		p.warn(NeverQuiet{Some: some})
	}
	if slices.ContainsFunc(p.Cases, (*Case).lacksHugePages) {
		p.warn(SmallPages{})
	}
	if some, found := p.some(func(c *Case) bool { return c.Setup != nil && c.Setup.PartlyL2 }); found {
		p.warn(PartlyL2{Some: some})
	}
	if some, found := p.some(p.readsFaster); found {
		p.warn(ReadsFaster{Some: some, AreRoofs: p.Options.FastestRead})
	}
	if len(p.Unpooled) > 0 {
		p.warn(NotPooled{Some: Some{Names: namesOf(p.Unpooled)}})
	}
}

func (p *Profile) some(applies func(*Case) bool) (some Some, found bool) {
	names := namesOf(filter(p.Cases, applies))
	return Some{Names: names, All: len(names) == len(p.Cases) && len(names) > 1}, len(names) > 0
}

func namesOf(cases []*Case) (names []record.Name) {
	for _, c := range cases {
		names = append(names, c.Name)
	}
	return names
}

func (c *Case) spreadsWidely() bool {
	return c.Name.Family.Row().Tier == record.Main && c.Interval != nil && c.Dispersion > SpreadLimit*c.Median
}

func (c *Case) lacksHugePages() bool {
	return c.Setup != nil && c.Setup.WorkingSet > 0 && !c.Setup.HugePages && c.Name.Kind != record.SmallPages
}

// readsFaster tells a level's fastest read, if that lies so far above Memory's that a reader would wonder.
func (p *Profile) readsFaster(c *Case) bool {
	const clearly = 1.03
	return c.Interval != nil && slices.ContainsFunc([]roofline.Policy{c.Name.Policy, roofline.Single, roofline.Physical},
		func(policy roofline.Policy) bool {
			read := p.Find(record.ReadAt(c.Name.Level, policy))
			return read != nil && read.Interval != nil && c.Interval.Low > clearly*read.Interval.High && p.fastestLike(read) == c
		})
}

// warnOfDecline compares the last third of the rounds with the first, in the cases that follow only the clock.
func (p *Profile) warnOfDecline() {
	const leastRounds, decline = 6, 0.92
	var first, last []float64 // each as a share of its case's median
	for _, c := range p.Cases {
		if c.WasProbed() {
			c = c.Quiet // a sibling that woke halfway is no decline of the processor
		}
		if c == nil {
			continue
		}
		n, control := len(c.Samples), c.Name.Family.Row().Control
		if n >= leastRounds && (control == record.ComputeControl || control == record.ClockControl) {
			for i := range n / 3 {
				first = append(first, c.Samples[i]/c.Median)
				last = append(last, c.Samples[n-1-i]/c.Median)
			}
		}
	}
	early, late := stats.Summarize(first), stats.Summarize(last)
	if ratio := late.Figure().Over(early.Figure()); ratio.Value < decline && ratio.High < 1 && len(p.Diagnostics.Runs) < 2 {
		p.warn(Decline{Share: 1 - ratio.Value})
	}
}

func (p *Profile) warnOfLevels() {
	for _, level := range p.Levels {
		if level.Verdict != "" && level.Verdict != Agrees && p.Topology != nil {
			p.warn(SizeDiffers{Level: level})
		}
	}
	if len(p.Siblings) > 0 {
		p.warn(HiddenSiblings{Pairs: p.Siblings})
	}
}

func (p *Profile) warnOfNeighbours() {
	for _, policy := range record.Policies() {
		var nearer roofline.Level
		for _, level := range record.Levels() {
			latency := record.Name{Family: record.Latency, Level: level, Policy: policy}
			if p.Find(latency) == nil && p.Find(record.ReadAt(level, policy)) == nil {
				continue
			}
			p.compareLevels(policy, nearer, level)
			nearer = level
		}
	}
}

func (p *Profile) compareLevels(policy roofline.Policy, nearer, farther roofline.Level) {
	const (
		alike, distinct = 1.3, 2 // each real level takes at least twice as long as the one before it
		inverted        = 1.1    // an outer level may match an inner one's bandwidth, but never beats it
	)
	name := record.Name{Family: record.Latency, Level: nearer, Policy: policy}
	near := p.Find(name)
	name.Level = farther
	if far := p.Find(name); near != nil && far != nil && far.Median < alike*near.Median && far.Over(near).High < distinct {
		p.warn(LatencyAlike{Nearer: near, Farther: far})
		return
	}
	near, far := p.Find(record.ReadAt(nearer, policy)), p.Find(record.ReadAt(farther, policy))
	if near != nil && far != nil && far.Median > inverted*near.Median && far.Over(near).Low > 1 {
		p.warn(ReadsInverted{Nearer: near, Farther: far})
	}
}

func isOfMemory(name record.Name) bool    { return name.Level != "" }
func isNotOfMemory(name record.Name) bool { return name.Level == "" }

// warnOfSkips names some of the skipped cases, by reason.
func (p *Profile) warnOfSkips(isWanted func(record.Name) bool) {
	var reasons []string
	byReason := map[string][]string{}
	for _, skip := range p.Skipped {
		if isUsualSkip(skip.Name) || !isWanted(skip.Name) {
			continue
		}
		if byReason[skip.Reason] == nil {
			reasons = append(reasons, skip.Reason)
		}
		byReason[skip.Reason] = append(byReason[skip.Reason], skip.Benchmark)
	}
	for _, reason := range reasons {
		p.warn(NoFigure{Benchmarks: byReason[reason], Reason: reason})
	}
}

func isUsualSkip(name record.Name) bool {
	usual := name.Family.Row().SkipIsUsual
	return name.Policy == roofline.Logical || usual != nil && usual(name)
}

// warnOfGaps names what the run never planned.
func (p *Profile) warnOfGaps() {
	var absent NoResults
	for _, family := range record.Families() {
		skipped := slices.ContainsFunc(p.Skipped, func(s Skip) bool { return s.Name.Family == family })
		if family.Row().Everywhere && !skipped && len(p.Family(family)) == 0 {
			absent.Families = append(absent.Families, family)
		}
	}
	for _, policy := range record.Policies() {
		if !slices.Contains(p.Policies(), policy) {
			absent.Policies = append(absent.Policies, policy)
		}
	}
	if len(absent.Families)+len(absent.Policies) > 0 {
		p.warn(absent)
	}
	if pattern := p.Options.Bench; pattern != "" && pattern != "." {
		p.warn(Filtered{Pattern: pattern})
	}
	if len(p.Ridges()) == 0 {
		p.warn(NoRoofline{})
	}
}

// WarningsOfFigures leaves out the warnings that only say what is missing.
func (p *Profile) WarningsOfFigures() []Warning {
	return slices.DeleteFunc(slices.Clone(p.Warnings), func(w Warning) bool { return w.Bearing() == Gap })
}

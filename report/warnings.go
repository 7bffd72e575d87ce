package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const (
	wideSpread = 0.15 // interquartile range over median
	// Each real level takes at least twice as long as the one before it.
	distinctLatency = 1.3
	// An outer level may match an inner one's bandwidth, but never beats it.
	invertedBandwidth = 1.1
)

func (p *Profile) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// warn lists what bends a figure or keeps one out, the gravest first.
func (p *Profile) warn() {
	d, all := p.Metadata.Diagnostics, p.Measurements()
	for _, problem := range d.Problems {
		p.warnf("In the input, %s.", strings.TrimSuffix(problem, "."))
	}
	switch {
	case d.Partial && d.RoundsCompleted > 0:
		p.warnf("This profile is partial: %d of %d rounds were completed.", d.RoundsCompleted, d.RoundsPlanned)
	case d.Partial:
		p.warnf("This profile is partial: the text lacks the line that ends a run, or that run finished no round.")
	}
	p.Warnings = append(p.Warnings, d.Notes...)
	if len(all) == 0 {
		return
	}
	about := func(format string, applies func(*Measurement) bool) {
		if some := slices.DeleteFunc(slices.Clone(all), func(m *Measurement) bool { return !applies(m) }); len(some) > 0 {
			p.warnf(format, listOf(some, len(all)))
		}
	}
	about("The \"# ridgeline\" lines are missing for %s, so the topology, kernels, working sets and whether the run finished are unknown.",
		func(m *Measurement) bool { return m.Setup == nil })
	about("Workers were not pinned to their CPUs in %s, so they may have moved between cores.",
		func(m *Measurement) bool { return m.Setup != nil && !m.Setup.Pinned })
	about("There are fewer than 6 samples, and so no interval, for %s.", func(m *Measurement) bool { return m.Interval == nil })
	about("Samples spread widely (an interquartile range over 15%% of the median) in %s. The host is noisy; more rounds help.",
		func(m *Measurement) bool {
			return m.name().Family.IsMain() && m.Interval != nil && m.Dispersion > wideSpread*m.Median
		})
	if slices.ContainsFunc(all, func(m *Measurement) bool {
		return m.Setup != nil && m.Setup.WorkingSet > 0 && !m.Setup.HugePages && m.name().Kind != record.SmallPages
	}) {
		p.warnf("The host granted no huge pages for some or all of the memory, so L3 and RAM figures include TLB misses.")
	}
	about("The working set is under twice the worker's L2 in %s, which therefore measures partly L2.",
		func(m *Measurement) bool { return m.Setup != nil && m.Setup.PartlyL2 })
	about("The read roof is clearly beaten by %s, so the trial chose a slower kernel; --kernel can choose another.", p.beatsRoof)
	if len(p.Unpooled) > 0 {
		p.warnf("The runs differ in kernel, working set, workers or page size for %s. Those samples are not pooled: "+
			"the figure is from the run with the most, and the rest are listed as unpooled.", listOf(p.Unpooled, 0))
	}
	p.warnOfDecline(all)
	p.warnOfLevels()
	p.warnOfNeighbours()
	p.warnOfGaps(all)
}

func (p *Profile) beatsRoof(m *Measurement) bool {
	n := m.name()
	roof := p.Memory[n.Level][n.Policy]
	return n.Family == record.Access && roof != nil && roof.Read != nil && m.Interval != nil && roof.Read.Interval != nil &&
		m.Interval.Low > 1.03*roof.Read.Interval.High
}

func listOf(some []*Measurement, total int) string {
	if len(some) == total && total > 1 {
		return "every case"
	}
	names := make([]string, len(some))
	for i, m := range some {
		names[i] = m.Benchmark
	}
	return abridge(names)
}

func abridge(names []string) string {
	const shown = 2
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, " and ")
}

// warnOfDecline compares the last third of the rounds with the first, in the cases that follow the clock.
func (p *Profile) warnOfDecline(all []*Measurement) {
	const leastRounds, decline = 6, 0.92
	var ratios []float64
	for _, m := range all {
		if n, family := len(m.Samples), m.name().Family; n >= leastRounds && (family == record.Compute || family == record.Clock) {
			ratios = append(ratios, summarize(m.Samples[n-n/3:]).Median/summarize(m.Samples[:n/3]).Median)
		}
	}
	if ratio := summarize(ratios).Median; len(ratios) > 0 && ratio < decline && len(p.Metadata.Diagnostics.Runs) < 2 {
		p.warnf("Throughput fell by %.0f%% from the first rounds to the last, as when a processor heats up or runs out of its power allowance.", 100*(1-ratio))
	}
}

func (p *Profile) warnOfNeighbours() {
	for _, policy := range record.Policies() {
		var nearer *Memory
		for _, level := range record.Levels() {
			m := p.Memory[level][policy]
			if m == nil {
				continue
			}
			const advice = "The declared cache sizes may be false; --cache LEVEL=SIZE overrides them."
			switch {
			case nearer == nil:
			case m.Latency != nil && nearer.Latency != nil && m.Latency.Median < distinctLatency*nearer.Latency.Median:
				p.warnf("Under the %s policy, %s measures like %s (%.3g and %.3g ns per load). %s",
					policy, nearer.Level, level, nearer.Latency.Median, m.Latency.Median, advice)
			case m.Read != nil && nearer.Read != nil && m.Read.Median > invertedBandwidth*nearer.Read.Median:
				p.warnf("Under the %s policy, %s reads slower than %s (%.3g and %.3g GB/s). %s",
					policy, nearer.Level, level, nearer.Read.Median, m.Read.Median, advice)
			}
			nearer = m
		}
	}
}

// warnOfGaps names skipped cases by reason, and then what the run never planned.
func (p *Profile) warnOfGaps(all []*Measurement) {
	var reasons []string
	skipped, planned := map[string][]string{}, map[record.Family]bool{}
	plannedPolicies := map[roofline.Policy]bool{}
	for _, skip := range p.Skipped {
		name, _ := record.ParseName(skip.Benchmark)
		planned[name.Family] = true
		if name.Family == record.Ceiling || name.Policy == roofline.Logical || name.Family == record.NUMA && name.From == name.To { // no host has them all
			continue
		}
		if skipped[skip.Reason] == nil {
			reasons = append(reasons, skip.Reason)
		}
		skipped[skip.Reason] = append(skipped[skip.Reason], skip.Benchmark)
	}
	for _, reason := range reasons {
		p.warnf("No figure for %s: %s.", abridge(skipped[reason]), reason)
	}
	for _, m := range all {
		planned[m.name().Family], plannedPolicies[m.name().Policy] = true, true
	}
	var absent []string
	for _, family := range []record.Family{record.Memory, record.Scaling, record.Latency, record.Compute, record.Clock} {
		if !planned[family] {
			absent = append(absent, string(family))
		}
	}
	for _, policy := range record.Policies() {
		if !plannedPolicies[policy] {
			absent = append(absent, "the "+string(policy)+" policy")
		}
	}
	if len(absent) > 0 {
		p.warnf("The input has no results for %s.", strings.Join(absent, ", "))
	}
	var options record.Options
	if recode(p.Metadata.Options, &options) == nil && options.Bench != "" && options.Bench != "." {
		p.warnf("The run measured only the cases that match %q.", options.Bench)
	}
	if len(p.Roofline) == 0 {
		p.warnf("There is no roofline, which needs a Compute result and a Memory read result of one policy.")
	}
}

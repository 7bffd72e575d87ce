package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Profile merges what has been added. It refuses suite results from different hosts.
func (b *Builder) Profile() (*Profile, error) {
	if len(b.runs)+len(b.benchmarks) == 0 {
		return nil, noResults(nil)
	}
	p := newProfile()
	p.Metadata.Diagnostics.Problems = append(p.Metadata.Diagnostics.Problems, b.problems...)
	// Runs with host facts come first, so that they describe the host.
	runs := slices.Clone(b.runs)
	slices.SortStableFunc(runs, func(x, y *run) int {
		return min(1, len(y.metadata.Diagnostics.Runs)) - min(1, len(x.metadata.Diagnostics.Runs))
	})
	var measurements []*Measurement
	var skipped []Skip
	for i, r := range runs {
		if difference := runs[0].differsFrom(r); difference != "" {
			return nil, fmt.Errorf("%s hold the suite's results from different hosts (%s), which are never pooled: report each alone, or use `ridgeline compare`",
				sourcesOf(runs[0], r), difference)
		}
		if p.absorb(r, i == 0) {
			measurements, skipped = append(measurements, r.measurements...), append(skipped, r.skipped...)
		}
	}
	p.pool(measurements)
	listed := map[string]bool{}
	for _, m := range p.Measurements() {
		listed[m.Benchmark] = true
	}
	for _, skip := range skipped {
		if !listed[skip.Benchmark] {
			p.Skipped, listed[skip.Benchmark] = append(p.Skipped, skip), true
		}
	}
	p.Benchmarks = poolBenchmarks(b.benchmarks)
	if len(runs) == 0 {
		p.Metadata.Processor, p.Metadata.Platform = p.Benchmarks[0].Processor, p.Benchmarks[0].Platform
	}
	if err := b.applyRules(p.Benchmarks); err != nil {
		return nil, err
	}
	p.findRidges()
	p.fitLevels()
	p.findSiblings()
	p.placeWorkloads()
	p.warn()
	return p, nil
}

func sourcesOf(a, b *run) string {
	if a.source == b.source {
		return strings.TrimSuffix("two runs in "+a.source, " in ")
	}
	return a.source + " and " + b.source
}

func (r *run) differsFrom(other *run) string {
	a, b := r.metadata, other.metadata
	switch {
	case a.Processor != b.Processor:
		return fmt.Sprintf("%q and %q", a.Processor, b.Processor)
	case a.Platform != b.Platform:
		return fmt.Sprintf("%q and %q", a.Platform, b.Platform)
	case r.topology != nil && other.topology != nil && !r.topology.sameMachine(other.topology):
		return "their cores or caches differ"
	case r.topology != nil && other.topology != nil && !slices.Equal(a.Features, b.Features):
		return "their CPU features differ"
	case r.procs != "" && other.procs != "" && r.procs != other.procs:
		return "their GOMAXPROCS differ, and no host facts say more"
	}
	return ""
}

// absorb takes a run's facts, unless that run is in the profile already:
// counting its samples twice would narrow the intervals for nothing.
func (p *Profile) absorb(r *run, first bool) bool {
	own, other := &p.Metadata.Diagnostics, r.metadata.Diagnostics
	if slices.ContainsFunc(other.Runs, func(timestamp int64) bool { return slices.Contains(own.Runs, timestamp) }) {
		own.Notes = append(own.Notes, cmp.Or(r.source, "An input")+" repeats a run that is already counted, and is left out.")
		return false
	}
	if first {
		diagnostics := *own
		p.Metadata, p.Topology = r.metadata, r.topology
		p.Metadata.SchemaVersion, p.Metadata.Diagnostics = SchemaVersion, diagnostics
		p.Metadata.Features = append([]string{}, p.Metadata.Features...)
		if len(p.Metadata.Options) == 0 {
			p.Metadata.Options = json.RawMessage("{}")
		}
	}
	own.Partial = own.Partial || other.Partial
	own.RoundsPlanned += other.RoundsPlanned
	own.RoundsCompleted += other.RoundsCompleted
	own.Runs = append(own.Runs, other.Runs...)
	for _, note := range other.Notes {
		if !slices.Contains(own.Notes, note) {
			own.Notes = append(own.Notes, note)
		}
	}
	return true
}

// poolKey is what must be equal for samples to be pooled.
type poolKey struct {
	benchmark, kernel      string
	workingSet, totalBytes int64
	pageSize               int64
	workers                int
}

// pool joins equal cases. Of a benchmark's unequal ones, that with host facts
// and then the most samples gives the figure.
func (p *Profile) pool(measurements []*Measurement) {
	var pools [][]*Measurement
	index := map[poolKey]int{}
	for _, m := range measurements {
		key := poolKey{benchmark: m.Benchmark}
		if s := m.Setup; s != nil {
			key = poolKey{m.Benchmark, s.Kernel, s.WorkingSet, s.TotalWorkingSet, s.PageSize, s.Workers}
		}
		if _, seen := index[key]; !seen {
			index[key], pools = len(pools), append(pools, nil)
		}
		pools[index[key]] = append(pools[index[key]], m)
	}
	pooled, chosen := make([]*Measurement, len(pools)), map[string]*Measurement{}
	for i, pool := range pools {
		m := join(pool)
		best := chosen[m.Benchmark]
		if best == nil || m.Setup != nil && (best.Setup == nil || len(m.Samples) > len(best.Samples)) {
			chosen[m.Benchmark] = m
		}
		pooled[i] = m
	}
	for _, m := range pooled {
		if chosen[m.Benchmark] == m {
			p.place(m)
		} else {
			p.Unpooled = append(p.Unpooled, m)
		}
	}
}

func join(pool []*Measurement) *Measurement {
	if len(pool) == 1 {
		return pool[0]
	}
	var samples, second []float64
	setup := pool[0].Setup
	for _, m := range pool {
		samples = append(samples, m.Samples...)
		if other := cmp.Or(m.PerCycle, m.Traffic); other != nil {
			second = append(second, other.Samples...)
		}
		if m.Setup != nil && !m.Setup.Pinned {
			setup = m.Setup
		}
	}
	return newMeasurement(pool[0].name(), setup, samples, second)
}

// poolBenchmarks joins results of one name, package and host. It leaves the
// inputs as they are, apart from filling in their statistics.
func poolBenchmarks(all []*Benchmark) []*Benchmark {
	pooled := make([]*Benchmark, 0, len(all))
	type place struct{ pkg, processor, platform, labels string }
	index := map[place]map[string]int{}
	for _, b := range all {
		at := place{b.Package, b.Processor, b.Platform, b.Labels}
		if index[at] == nil {
			index[at] = map[string]int{}
		}
		i, seen := index[at][b.Name]
		if !seen {
			index[at][b.Name], pooled = len(pooled), append(pooled, b)
			continue
		}
		joined := new(*pooled[i])
		joined.Metrics = slices.Clone(joined.Metrics)
		for _, m := range b.Metrics {
			if own := joined.Metric(m.Unit); own != nil {
				own.Samples, own.Better = slices.Concat(own.Samples, m.Samples), cmp.Or(own.Better, m.Better)
			} else {
				joined.Metrics = append(joined.Metrics, m)
			}
		}
		pooled[i] = joined
	}
	for _, b := range pooled {
		for i := range b.Metrics {
			b.Metrics[i].Summary = summarize(b.Metrics[i].Samples)
		}
	}
	return pooled
}

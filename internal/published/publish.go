package published

import (
	"encoding/json"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// ProfileOf lays a result out in the public types. It makes every list and map,
// so that JSON has [] and {} for empty ones.
func ProfileOf(r *analysis.Result) (*Profile, error) {
	p := &Profile{
		Topology: TopologyOf(r.Topology),
		Clock:    map[roofline.Policy]*Measurement{},
		Memory:   map[roofline.Level]map[roofline.Policy]*Memory{},
		Compute:  map[roofline.DType]map[roofline.Policy]*Measurement{},
		Roofline: map[roofline.DType]map[roofline.Policy]map[roofline.Level]Ridge{},
		Matrix:   map[roofline.DType]map[roofline.Policy]*Measurement{},
		Ceilings: []*Measurement{},
		Core:     []*Measurement{},
		Sweep:    []*Measurement{},
		Deep:     []*Measurement{},

		Levels:    convert(r.Levels, publishLevel),
		Siblings:  append([][2]int{}, r.Siblings...),
		Unpooled:  convert(r.Unpooled, publishCase),
		Skipped:   convert(r.Skipped, func(s profile.Skip) Skip { return Skip(s.Skip) }),
		Workloads: convert(r.Workloads, publishWorkload),
		ByteRates: convert(r.ByteRates, publishByteRate),
		Warnings:  wording.Warnings(r),
	}
	for _, c := range r.Cases {
		p.place(c.Name, publishCase(c))
	}
	if ratio, _, known := r.PageWalks(); known {
		p.memory(roofline.RAM, roofline.Single).PageWalkShare = new(max(0, 1-1/ratio.Value))
	}
	for _, ridge := range r.Ridges() {
		inner(inner(p.Roofline, ridge.DType), ridge.Policy)[ridge.Level] = Ridge{
			ridge.DType, ridge.Policy, ridge.Level, ridge.Peak, ridge.Bandwidth, ridge.Ridge(),
		}
	}
	for i, w := range r.Workloads {
		p.Workloads[i].project(r.Elsewhere.Of(w))
	}
	if r.Elsewhere != nil {
		p.Jobs = convert(r.Elsewhere.Jobs, publishJob)
	}
	err := p.addModels(r)
	if err == nil {
		p.Metadata, err = publishMetadata(r.Profile)
	}
	p.Benchmarks = make([]*Benchmark, len(r.Benchmarks))
	for i := 0; i < len(r.Benchmarks) && err == nil; i++ {
		p.Benchmarks[i], err = publishBenchmark(r.Benchmarks[i])
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// convert never returns nil.
func convert[From, To any](list []From, one func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = one(item)
	}
	return converted
}

// unlessZero returns nil for the zero value, which JSON writes as null.
func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func publishMetadata(p *profile.Profile) (m Metadata, err error) {
	d := p.Diagnostics
	m = Metadata{
		SchemaVersion: SchemaVersion, Timestamp: p.Timestamp, Platform: p.Platform,
		Compiler: p.Compiler, Timer: p.Timer,
		Processor: p.Processor, Model: p.Model, Features: append([]string{}, p.Features...), Options: json.RawMessage("{}"),
		Diagnostics: Diagnostics{
			Partial: d.Partial, RoundsPlanned: d.RoundsPlanned, RoundsCompleted: d.RoundsCompleted,
			Runs: append([]int64{}, d.Runs...), Notes: phrase.Sentences(d.Notes),
			Problems: append([]string{}, d.Problems...),
		},
	}
	if len(d.Samplings) > 0 {
		m.Diagnostics.Samplings, err = json.Marshal(d.Samplings)
	}
	if len(d.Runs) > 0 && err == nil {
		m.Options, err = json.Marshal(p.Options)
	}
	return m, err
}

func publishLevel(l profile.Level) MeasuredLevel {
	return MeasuredLevel{
		l.Level, unlessZero(l.Declared), unlessZero(l.Measured),
		unlessZero(l.Nanos), string(l.Verdict),
	}
}

func publishBenchmark(b *profile.Benchmark) (published *Benchmark, err error) {
	published = &Benchmark{
		Name: b.Name, Package: b.Package, Processor: b.Processor, Platform: b.Platform, Labels: b.Labels,
		LabelDigest: b.LabelDigest, WhyPlain: b.WhyPlain,
		Metrics: convert(b.Metrics,
			func(m profile.Metric) Metric {
				return Metric{m.Unit, string(m.Better), m.Exact, SummaryOf(m.Summary)}
			}),
	}
	if b.Assumed != nil {
		published.Assumed = new(Assumption(*b.Assumed))
	}
	if b.Machines != nil {
		published.Machines, err = json.Marshal(b.Machines)
	}
	if b.Survey != nil && err == nil {
		published.Survey, err = json.Marshal(b.Survey)
	}
	return published, err
}

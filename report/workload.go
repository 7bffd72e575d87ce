package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Source says how a workload's work is known.
type Source string

// The sources.
const (
	Declared Source = "declared"
	Surveyed Source = "surveyed"
	Assumed  Source = "assumed"
)

// Bound says which part of the roof is the lower.
type Bound string

// The bounds.
const (
	MemoryBound  Bound = "memory"
	ComputeBound Bound = "compute"
)

// Workload is a benchmark, or a part of one, under the roof. What cannot be
// known is nil, and Notes says why.
type Workload struct {
	Name    string          `json:"name"`
	Package string          `json:"package,omitempty"`
	Source  Source          `json:"source"`
	DType   roofline.DType  `json:"element_type"`
	Policy  roofline.Policy `json:"policy"`
	Threads int             `json:"threads"`

	Nanos     float64 `json:"ns_per_op"`
	Ops       float64 `json:"ops_per_op"`
	GOPs      float64 `json:"gops"`
	Footprint float64 `json:"footprint_bytes,omitempty"`
	// WritePercent is the share of its traffic with RAM that is written, where that is known.
	WritePercent float64                  `json:"ram_write_percent,omitempty"`
	Traffic      map[roofline.Level]*Link `json:"traffic"`

	// Level is the link with the lowest attainable rate.
	Level      *roofline.Level `json:"level"`
	Attainable *float64        `json:"attainable_gops"`
	// Fraction is above 1 where the workload beats its roof.
	Fraction *float64 `json:"fraction_of_roof"`
	Bound    *Bound   `json:"bound"`
	// Roof says in words which limit applies, and why.
	Roof     string   `json:"roof,omitempty"`
	Saveable float64  `json:"saveable_ns_per_op,omitempty"`
	Next     *Ceiling `json:"next_ceiling,omitempty"`

	// From a survey. VectorBits is 0 for scalar code.
	VectorBits *int     `json:"vector_bits,omitempty"`
	FMAShare   *float64 `json:"fma_share,omitempty"`
	TimeShare  *float64 `json:"time_share,omitempty"` // of a part
	Position   string   `json:"position,omitempty"`   // of a part, as file:line

	// Counters holds the metrics of package counters, by unit.
	Counters map[string]float64 `json:"counters,omitempty"`

	Advice []string    `json:"advice"`
	Notes  []string    `json:"notes"`
	Parts  []*Workload `json:"parts"` // functions and loops

	kind record.Kind
}

// Link is a workload's traffic between one level and the next towards the core.
type Link struct {
	Bytes     float64  `json:"bytes_per_op"`
	Intensity *float64 `json:"arithmetic_intensity"` // nil without traffic
	// Attainable is the rate that this link alone would allow; 0 if unknown.
	Attainable float64 `json:"attainable_gops,omitempty"`
}

// Ceiling is the next limit above a workload.
type Ceiling struct {
	Name    string  `json:"name"`
	GOPs    float64 `json:"gops"`
	Speedup float64 `json:"speedup"`
}

func (w *Workload) notef(format string, args ...any) {
	w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
}

func (w *Workload) setTraffic(level roofline.Level, bytes float64) {
	w.Traffic[level] = &Link{}
	if isAmount(bytes) {
		w.Traffic[level] = &Link{Bytes: bytes, Intensity: new(w.Ops / bytes)}
	}
}

// amount returns the median in unit, or 0 if there is none that makes sense.
func (b *Benchmark) amount(unit string) float64 {
	if m := b.Metric(unit); m != nil && isAmount(m.Median) {
		return m.Median
	}
	return 0
}

// bytesPerOp recovers the argument of SetBytes.
func (b *Benchmark) bytesPerOp() float64 { return b.amount("MB/s") * b.amount("ns/op") / 1e3 }

func (p *Profile) placeWorkloads() {
	for _, b := range p.Benchmarks {
		w := p.workloadOf(b)
		if w == nil {
			p.addByteRate(b)
			continue
		}
		obstacle := p.whyNoRoof(b)
		var survey record.Survey
		if json.Unmarshal(b.Survey, &survey) == nil {
			w.addSurvey(&survey)
			if survey.OtherPath {
				w.notef("Its share of the roof holds only if the timed code does the same work as the counted code.")
			}
		}
		if obstacle != "" {
			w.notef("It has no share of a roof: %s.", obstacle)
		} else {
			p.placeUnderRoof(w)
			for _, part := range w.Parts {
				p.placeUnderRoof(part)
			}
		}
		w.addCounters(b)
		p.Workloads = append(p.Workloads, w)
	}
	slices.SortStableFunc(p.Workloads, func(a, b *Workload) int { return cmp.Compare(b.Saveable, a.Saveable) })
}

func (p *Profile) whyNoRoof(b *Benchmark) string {
	host := p.Metadata
	switch {
	case len(p.Clock)+len(p.Memory)+len(p.Compute)+len(p.Ceilings) == 0:
		return "the input has no results of the suite, so add the bench.txt of `ridgeline run`"
	case b.Processor != "" && host.Processor != "" && !slices.Equal(strings.Fields(b.Processor), strings.Fields(host.Processor)):
		return fmt.Sprintf("it ran on %q and the roof was measured on %q", b.Processor, host.Processor)
	case strings.Contains(b.Platform, "/") && host.Platform != "" && b.Platform != host.Platform:
		return fmt.Sprintf("it ran on %s and the roof was measured on %s", b.Platform, host.Platform)
	}
	return ""
}

func newWorkload(name string, source Source, threads int) *Workload {
	return &Workload{
		Name: name, Source: source, Policy: policyFor(threads), Threads: max(1, threads),
		Traffic: map[roofline.Level]*Link{}, Advice: []string{}, Notes: []string{}, Parts: []*Workload{},
	}
}

func (b *Benchmark) threads() int {
	return cmp.Or(int(min(b.amount(record.ThreadsUnit), 1e6)+0.5), cmp.Or(b.Assumed, &Assumption{}).Threads)
}

// workloadOf returns nil for a benchmark whose time or operations are unknown.
func (p *Profile) workloadOf(b *Benchmark) *Workload {
	if b.amount("ns/op") == 0 || len(b.Metrics) == 1 && b.Assumed == nil {
		return nil
	}
	given := cmp.Or(b.Assumed, &Assumption{})
	ops := map[roofline.DType]float64{}
	for _, m := range b.Metrics {
		if dtype, found := strings.CutSuffix(m.Unit, "-ops/op"); found {
			ops[roofline.DType(dtype)] = b.amount(m.Unit)
		}
	}
	dtype := record.MainDType(ops)
	count, origin := ops[dtype], ""
	if dtype == "" {
		if count, origin = b.undeclaredOps(given); !isAmount(count) {
			return nil
		}
	}
	w := newWorkload(b.Name, Declared, b.threads())
	w.Package, w.DType, w.Ops, w.Nanos, w.kind = b.Package, cmp.Or(dtype, given.DType, roofline.Float64), count, b.amount("ns/op"), record.Kind(given.Kind)
	w.GOPs, w.Footprint = w.Ops/w.Nanos, cmp.Or(b.amount(record.FootprintUnit), given.Footprint)
	w.WritePercent = given.WritePercent
	if dtype == "" {
		w.Source = Assumed
		if w.notef("Its operations come from %s.", origin); given.DType == "" {
			w.notef("Its dtype is assumed to be float64; --work with dtype= corrects that.")
		}
	}
	for _, other := range record.DTypes() {
		if other != dtype && record.IsFloat(other) && ops[other] > w.Ops/20 {
			w.notef("It also does %.3g %s operations, which its rate leaves out.", ops[other], other)
		}
	}
	if b.threads() == 0 && (dtype == "" || strings.Contains(strings.ToLower(b.Name), "parallel")) {
		w.notef("It is assumed to run on one thread; the threads unit or --work with threads= corrects that.")
	}
	if b.Processor == "" {
		w.notef("Its text has no cpu: line, so it is assumed to have run on the roof's host.")
	}
	p.findTraffic(w, b, given)
	return w
}

// undeclaredOps takes operations from the units that other projects use, or from a rule.
func (b *Benchmark) undeclaredOps(given *Assumption) (ops float64, origin string) {
	for _, m := range b.Metrics {
		switch strings.ToLower(m.Unit) {
		case "flops/op", "flop/op":
			return m.Median, "its " + m.Unit
		case "gflops", "gflop/s", "gflops/s":
			return m.Median * b.amount("ns/op"), "its " + m.Unit
		}
	}
	return cmp.Or(given.Ops, given.OpsPerByte*cmp.Or(given.Bytes, b.bytesPerOp())), "a --work rule"
}

func (p *Profile) findTraffic(w *Workload, b *Benchmark, given *Assumption) {
	for _, level := range record.Levels() {
		if m := b.Metric(level.Unit()); m != nil {
			w.setTraffic(level, m.Median)
		}
	}
	bytes, origin := given.Bytes, "of a --work rule"
	if bytes == 0 && len(w.Traffic) == 0 {
		bytes, origin = b.bytesPerOp(), "of SetBytes"
	}
	if isAmount(bytes) {
		level := given.Link
		if level == "" {
			level = p.home(cmp.Or(w.Footprint, bytes), w.Threads)
			origin += ", taken to be all its traffic, from the nearest level that can hold them"
		}
		if w.Traffic[level] == nil {
			w.setTraffic(level, bytes)
			w.Source = Assumed
			w.notef("Its bytes at %s are those %s.", level, origin)
		}
	}
	// Data that outgrows a cache crosses the link behind it at least once.
	if core := w.Traffic[roofline.L1]; core != nil && len(w.Traffic) == 1 && w.Footprint > 0 {
		if level := p.home(w.Footprint, w.Threads); level != roofline.L1 {
			w.setTraffic(level, min(core.Bytes, w.Footprint))
			w.notef("Its footprint of %s lies in %s, so it is assumed to cross that link once.", bytesize.Format(int64(min(w.Footprint, 1<<60))), level)
		}
	}
}

// home returns the nearest level that can hold a footprint. Without a topology
// that is L1, whose roof is true for any data.
func (p *Profile) home(footprint float64, threads int) roofline.Level {
	if p.Topology == nil {
		return roofline.L1
	}
	for _, level := range record.Levels()[:3] {
		for _, c := range p.Topology.Caches {
			if c.Level == record.CacheNumber(level) && c.Kind != "instruction" && footprint <= float64(c.Size)*float64(min(threads, c.Instances)) {
				return level
			}
		}
	}
	return roofline.RAM
}

func (w *Workload) setMix(mix record.Instructions) {
	w.VectorBits, w.FMAShare, w.kind = &mix.VectorBits, &mix.FMAShare, cmp.Or(mix.Kind, w.kind)
}

func (w *Workload) addSurvey(survey *record.Survey) {
	w.Source, w.Notes = Surveyed, append(w.Notes, survey.Notes...)
	w.setMix(survey.Instructions)
	w.WritePercent = cmp.Or(survey.WritePercent, w.WritePercent)
	for _, counted := range survey.Parts {
		part := newWorkload(counted.Name, Surveyed, w.Threads)
		part.DType, part.Position = cmp.Or(record.MainDType(counted.Ops), w.DType), counted.Position
		part.TimeShare = new(min(max(counted.TimeShare, 0), 1))
		part.Nanos = w.Nanos * *part.TimeShare
		if ops := counted.Ops[part.DType]; isAmount(ops) {
			part.Ops = ops
		}
		if isAmount(part.Nanos) {
			part.GOPs = part.Ops / part.Nanos
		}
		for _, level := range record.Levels() {
			if bytes, found := counted.Bytes[level]; found {
				part.setTraffic(level, bytes)
			}
		}
		part.setMix(counted.Instructions)
		w.Parts = append(w.Parts, part)
	}
}

func (w *Workload) addCounters(b *Benchmark) {
	var figures []string
	for _, unit := range append([]string{record.IPCUnit}, record.TopDownUnits()...) {
		if m := b.Metric(unit); m != nil {
			if w.Counters == nil {
				w.Counters = map[string]float64{}
			}
			w.Counters[unit] = m.Median
			if name, isShare := strings.CutSuffix(unit, "-%"); isShare {
				figures = append(figures, fmt.Sprintf("%s %.0f%% of slots", name, m.Median))
			} else {
				figures = append(figures, fmt.Sprintf("%s %.2f", unit, m.Median))
			}
		}
	}
	if figures != nil {
		w.advisef("The counters give %s.", strings.Join(figures, ", "))
	}
}

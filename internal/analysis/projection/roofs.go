package projection

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/inference"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// vectorised is a share of a roof that no scalar code reaches.
const vectorised = 0.25

// byRoof scales the part of a time that its roof accounts for by the roof, and the rest by something else.
// The nearer code is to its roof, the more that rest is a tuned kernel's overhead, which goes with the roof too.
func byRoof(fraction float64, roof, rest Range, vectors vectorChange) Range {
	fraction = min(fraction, 1)
	rest.Likely = math.Pow(roof.Likely, fraction) * math.Pow(rest.Likely, 1-fraction)
	factor := roof.scaled(fraction).plus(rest.or(rest.Likely).scaled(1 - fraction))
	// With other instructions, a library runs another kernel. A newer one may come nearer the roof, and an older one is less well tuned.
	switch {
	case fraction < vectorised:
	case vectors == wider:
		factor = factor.or(roof.Likely * max(fraction, 1/olderKernel))
	case vectors == narrower:
		factor = factor.or(olderKernel * factor.Likely)
	}
	return factor
}

// binding is the case that sets a roof, and the nanoseconds that it needs.
type binding struct {
	name  record.Name
	nanos float64
}

// roofFactor has the noise of whichever case binds on each host.
func (p pair) roofFactor(from, to binding, threads int) Range {
	factor := exactly(to.nanos / from.nanos)
	for _, name := range []record.Name{from.name, to.name} {
		if own, known := p.factorOf(name, threads); known {
			own = own.around(factor.Likely)
			factor = factor.or(own.Low, own.High)
		}
	}
	return factor
}

// declared projects a workload whose work is known, but not its instructions.
func (p pair) declared(w *placement.Workload) scaling {
	from, to := bindingOf(w, p.from.atBest, w.Traffic), bindingOf(w, p.to.atBest, p.trafficThere(w))
	if from.nanos == 0 || to.nanos == 0 {
		return scaling{withheld: NoRoofThere}
	}
	roof, rest := p.roofFactor(from, to, w.Threads), p.ordinary(w.Threads)
	if w.Roof.Fraction > vectorised {
		rest = rest.or(roof.Likely)
	}
	// Far under its roof, it may still be vector code that does more than it declares.
	if peak, known := p.factorOf(record.PeakOf(roofline.Float32, ""), w.Threads); known && p.vectors() != sameVectors {
		rest = rest.or(peak.Likely)
	}
	// Wider vectors raise a roof only for code that uses them.
	if clock, _ := p.clock(); from.name.Family != record.Memory || from.name.Level == roofline.L1 {
		roof = roof.or(clock.Likely * p.crowding(w.Threads))
	}
	if latency, known := p.factorOf(record.Name{Family: record.Latency, Level: w.Level}, 1); known && w.Roof.Bound == placement.MemoryBound {
		rest = rest.or(latency.Likely)
	}
	return scaling{factor: byRoof(w.Roof.Fraction, roof, rest, p.vectors()).times(p.doubt(roofError)), method: ByRoofs}
}

// bindingOf has no time if the host lacks the peak, or a link that the workload's own roof has.
func bindingOf(w *placement.Workload, host *profile.Profile, traffic map[roofline.Level]*placement.Link) binding {
	rate := host.Rate(w.Roof.Peak, w.Threads)
	if rate == 0 {
		return binding{}
	}
	tightest := binding{w.Roof.Peak, w.Ops / (w.Roof.PeakScale * rate)}
	for i, level := range record.Levels() {
		link := traffic[level]
		if link == nil || link.Bandwidth == 0 {
			continue
		}
		// What a missing cache would have served comes from the level behind it.
		at := slices.IndexFunc(record.Levels()[i:], func(l roofline.Level) bool { return host.Bandwidth(l, link.Writes, w.Threads) > 0 })
		if at < 0 {
			return binding{}
		}
		level = record.Levels()[i+at]
		if nanos := link.Bytes / host.Bandwidth(level, link.Writes, w.Threads); nanos > tightest.nanos {
			tightest = binding{record.ReadAt(level, ""), nanos}
		}
	}
	return tightest
}

// trafficThere moves a workload's data to the level that holds its footprint there. Without one, it stays where it is.
func (p pair) trafficThere(w *placement.Workload) map[roofline.Level]*placement.Link {
	levels, cores := record.Levels(), tensor.CoresFor(p.from.delivered, w.Threads)
	holder := func(factor func(roofline.Level) float64) int {
		return slices.IndexFunc(levels, func(l roofline.Level) bool { return l == roofline.RAM || w.Footprint <= cores.Capacity(l)*factor(l) })
	}
	here, there := holder(func(roofline.Level) float64 { return 1 }), holder(p.cacheFactor)
	farthest := w.Traffic[levels[here]]
	if w.Footprint == 0 || here == there || farthest == nil {
		return w.Traffic
	}
	traffic := map[roofline.Level]*placement.Link{}
	for i, level := range levels[:there+1] {
		if traffic[level] = w.Traffic[level]; i > here || i == there {
			traffic[level] = cmp.Or(w.Traffic[level], farthest)
		}
	}
	return traffic
}

// nodeScale is what a model's nodes share on one host.
type nodeScale struct {
	hosts           pair
	threads         int
	device          tensor.Device
	ordinary, doubt Range
	vectors         vectorChange
	// peaks has each dtype's factor. ONNX Runtime has kernels for every width, so even a node far from its roof may gain that.
	peaks map[roofline.DType]float64
	// noise holds roofFactor's for each two cases that were asked for.
	noise map[[2]record.Name]Range
}

func (p pair) scaleFor(m *inference.Model) *nodeScale {
	s := &nodeScale{
		hosts: p, threads: m.Threads, device: tensor.CoresFor(p.to.atBest, m.Threads).Device(),
		ordinary: p.ordinary(m.Threads), doubt: p.doubt(roofError), noise: map[[2]record.Name]Range{},
	}
	s.vectors, s.peaks = p.vectors(), map[roofline.DType]float64{}
	for _, dtype := range record.DTypes() {
		if peak, known := p.factorOf(record.PeakOf(dtype, ""), m.Threads); known {
			s.peaks[dtype] = peak.Likely
		}
	}
	return s
}

func (s *nodeScale) of(n *inference.Node) scaling {
	there, rest := n.LimitsOn(s.device), s.ordinary.or(cmp.Or(s.peaks[n.DType], s.peaks[roofline.Float32], s.ordinary.Likely))
	switch {
	case !n.IsOnTheCPU():
		return scaling{withheld: NotOnTheCPU}
	case n.Gap != "":
		return scaling{factor: rest.times(s.doubt), method: ByCore}
	case n.Limits == nil || there == nil || len(s.device.Links) == 1:
		return scaling{withheld: NoRoofThere}
	case n.Least() == 0:
		return scaling{factor: s.ordinary.times(s.doubt), method: ByCore}
	}
	names := [2]record.Name{caseOf(n.Limits), caseOf(there)}
	if _, isKnown := s.noise[names]; !isKnown {
		s.noise[names] = s.hosts.roofFactor(binding{names[0], 1}, binding{names[1], 1}, s.threads)
	}
	roof := s.noise[names].scaled(there.Time() / n.Limits.Time())
	return scaling{factor: byRoof(n.Fraction(), roof, rest.or(roof.Likely), s.vectors).times(s.doubt), method: ByRoofs}
}

func caseOf(limits *tensor.Limits) record.Name {
	if limits.IsMemoryBound() {
		return record.ReadAt(roofline.Level(limits.Tightest().Link), "")
	}
	return record.PeakOf(limits.Peak.DType, "")
}

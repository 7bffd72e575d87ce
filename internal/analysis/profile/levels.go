package profile

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/curve"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Level is a plateau of the latency sweep, beside the cache that the host declares.
// What is unknown or does not apply is zero.
type Level struct {
	Level              roofline.Level
	Declared, Measured int64 // bytes
	Nanos              float64
	Verdict            SizeVerdict
}

// Usable returns the size that one core was measured to have, or 0. The sweep's knee lies a little
// past a cache's end, so where it agrees with the declared size it is no more than that.
func (l Level) Usable() int64 {
	if l.Verdict == Agrees {
		return min(l.Measured, l.Declared)
	}
	return l.Measured
}

// SizeVerdict says how a cache's measured size compares with its declared one. It is "" at RAM.
type SizeVerdict string

// The verdicts, as the profile's JSON spells them.
const (
	Agrees      SizeVerdict = "agrees"
	Smaller     SizeVerdict = "smaller"
	Larger      SizeVerdict = "larger"
	NotDeclared SizeVerdict = "not declared"
	NotSeen     SizeVerdict = "not seen"
)

// Agreement is the factor within which two sizes agree.
const Agreement = 1.5

// Sweep returns the cases of one kind of a family that varies the working set, the smallest first.
func (p *Profile) Sweep(family record.Family, kind record.Kind) []*Case {
	cases := p.Select(func(n record.Name) bool { return n.Family == family && n.Kind == kind })
	slices.SortFunc(cases, func(a, b *Case) int { return cmp.Compare(a.Name.Bytes, b.Name.Bytes) })
	return cases
}

func (p *Profile) fitLevels() {
	var bytes, nanos []float64
	for _, c := range p.Sweep(record.Sweep, record.OfLatency) {
		bytes, nanos = append(bytes, float64(c.Name.Bytes)), append(nanos, c.AtBest().Median)
	}
	if !isWholeSweep(bytes) {
		return
	}
	fitted := curve.Fit(bytes, nanos)
	for i, cache := range record.CacheLevels() {
		level := Level{Level: cache, Declared: p.DeclaredSize(cache)}
		if i < len(fitted)-1 {
			level.Measured, level.Nanos = int64(fitted[i].Bytes), fitted[i].Nanos
			// The level's own case is free of the TLB misses that the plateau has, unless it predates the probe.
			if own := p.LatencyAt(cache); own != nil && p.WasProbed() {
				level.Nanos = own.Median
			}
		}
		sweptPast := level.Declared > 0 && Agreement*float64(level.Declared) <= bytes[len(bytes)-1]
		if level.Measured > 0 || sweptPast {
			level.Verdict = judgeSize(float64(level.Declared), float64(level.Measured))
			p.Levels = append(p.Levels, level)
		}
	}
	// The sweep's largest sizes are still partly cached, so RAM's latency is its own case's.
	if ram := p.LatencyAt(roofline.RAM); ram != nil {
		p.Levels = append(p.Levels, Level{Level: roofline.RAM, Nanos: ram.Median})
	}
}

// isWholeSweep reports whether the sizes cover so much, without gaps, that the absence of a level means something.
func isWholeSweep(bytes []float64) bool {
	const from, to, mostSizes = 8 * bytesize.KiB, 32 * bytesize.MiB, 100
	for i := 1; i < len(bytes); i++ {
		if bytes[i] > 2*bytes[i-1] {
			return false
		}
	}
	return len(bytes) > 0 && len(bytes) <= mostSizes && bytes[0] <= from && bytes[len(bytes)-1] >= to
}

func judgeSize(declared, measured float64) SizeVerdict {
	switch {
	case measured == 0:
		return NotSeen
	case declared == 0:
		return NotDeclared
	case measured*Agreement < declared:
		return Smaller
	case measured > Agreement*declared:
		return Larger
	}
	return Agrees
}

// DeclaredSize returns that of the single policy's core, where cores differ, or 0 if the host says nothing.
func (p *Profile) DeclaredSize(level roofline.Level) (size int64) {
	var own int64
	if read := p.Find(record.ReadAt(level, roofline.Single)); read != nil && read.Setup != nil {
		own = read.Setup.CacheShare
	}
	for _, c := range p.Topology.DataCaches(level) {
		if c.Detected() && (size == 0 || size != own) {
			size = c.Size
		}
	}
	return size
}

// UsableSize returns what one core can use of a cache, or 0 if that is not known. The sweep's knee lies a little
// past a cache's end, and a shared host declares more than it gives, so it is the smaller of the two.
func (p *Profile) UsableSize(level roofline.Level) int64 {
	size := p.DeclaredSize(level)
	for _, l := range p.Levels {
		if l.Level == level && l.Measured > 0 {
			size = min(cmp.Or(size, l.Measured), l.Measured)
		}
	}
	return size
}

// findSiblings measures against the slowest kind of core, so that two slow cores are not taken for one fast one.
func (p *Profile) findSiblings() {
	const sharing = 1.3
	var slowest *Case
	for _, policy := range p.Policies() {
		oneCore := policy != roofline.Physical && policy != roofline.Logical
		if c := p.Find(record.PeakOf(roofline.Float32, policy)); c != nil && oneCore && (slowest == nil || c.Median < slowest.Median) {
			slowest = c
		}
	}
	if slowest == nil || p.StarvedShare() > 0 { // two workers that lack their CPUs look like siblings too
		return
	}
	for _, pair := range p.Family(record.Pair) {
		if together := pair.Over(slowest); together.Value < sharing && together.High < 2 {
			p.Siblings = append(p.Siblings, [2]int{pair.Name.From, pair.Name.To})
		}
	}
}

// PageCost is where small pages are most surely slower than huge ones.
type PageCost struct {
	Bytes   int64        // 0 if no size has both
	Ratio   stats.Figure // of the latencies there
	Granted bool         // without huge pages, both curves are of small ones
}

// PageCost compares the two curves of the TLB family.
func (p *Profile) PageCost() PageCost {
	cost, sizes := PageCost{Granted: true}, p.Sweep(record.TLB, record.SmallPages)
	for _, small := range sizes {
		huge := p.Find(record.Name{Family: record.TLB, Kind: record.HugePages, Bytes: small.Name.Bytes})
		if huge == nil {
			continue
		}
		cost.Granted = cost.Granted && (huge.Setup == nil || huge.Setup.HugePages)
		if ratio := small.PickedFrom(len(sizes)).Over(huge.PickedFrom(len(sizes))); cost.Bytes == 0 || ratio.Low > cost.Ratio.Low {
			cost.Bytes, cost.Ratio = small.Name.Bytes, ratio
		}
	}
	return cost
}

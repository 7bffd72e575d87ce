package report

import (
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// ByteRate is a benchmark that calls SetBytes and says nothing of its
// operations. It has no intensity, so it is held to each level's bandwidth.
type ByteRate struct {
	Name    string          `json:"name"`
	Package string          `json:"package"`
	Policy  roofline.Policy `json:"policy"`
	GBps    float64         `json:"gbps"`
	// PerCycle uses the clock that the suite measured; nil without one.
	PerCycle *float64                   `json:"bytes_per_cycle"`
	OfRead   map[roofline.Level]float64 `json:"fraction_of_read"`
	// OfCopy counts each byte twice, as the copy roof does: read, and written.
	OfCopy map[roofline.Level]float64 `json:"fraction_of_copy"`
	Notes  []string                   `json:"notes"`
}

func (p *Profile) addByteRate(b *Benchmark) {
	if b.amount("MB/s") == 0 || len(p.Clock)+len(p.Memory) == 0 {
		if b.Assumed != nil {
			p.warnf("%s is not placed: its time or its operations are unknown. A --work rule needs ops=, or ops-per-byte= with bytes.", b.Name)
		}
		return
	}
	threads := max(1, b.threads())
	r := &ByteRate{
		Name: b.Name, Package: b.Package, Policy: policyFor(threads), GBps: b.amount("MB/s") / 1e3,
		OfRead: map[roofline.Level]float64{}, OfCopy: map[roofline.Level]float64{}, Notes: []string{},
	}
	p.ByteRates = append(p.ByteRates, r)
	if obstacle := p.whyNoRoof(b); obstacle != "" {
		r.Notes = append(r.Notes, "It has no share of a roof: "+obstacle+".")
		return
	}
	if clock := p.Clock[r.Policy]; clock != nil {
		r.PerCycle = new(r.GBps / clock.Median)
	}
	for _, level := range record.Levels() {
		if read := p.rate(memoryCase(level, record.Read), threads); read > 0 {
			r.OfRead[level] = r.GBps / read
		}
		if copied := p.rate(memoryCase(level, record.Copy), threads); copied > 0 {
			r.OfCopy[level] = 2 * r.GBps / copied
		}
	}
}

func policyFor(threads int) roofline.Policy {
	if threads > 1 {
		return roofline.Physical
	}
	return roofline.Single
}

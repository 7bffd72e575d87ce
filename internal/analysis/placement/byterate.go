package placement

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// ByteRate is a benchmark that calls SetBytes and says nothing of its
// operations. It has no intensity, so it is held to each level's bandwidth.
type ByteRate struct {
	Name, Package string
	Policy        roofline.Policy
	GBps          float64
	// PerCycle uses the clock that the suite measured; nil without one.
	PerCycle *float64
	OfRead   map[roofline.Level]float64
	// OfCopy counts each byte twice, as the copy roof does: read, and written.
	OfCopy map[roofline.Level]float64
	Notes  []Note
}

func byteRateOf(p *profile.Profile, b *profile.Benchmark, noRoof Note) *ByteRate {
	threads := max(1, threadsOf(b))
	r := &ByteRate{
		Name: b.Name, Package: b.Package, Policy: record.PolicyFor(threads), GBps: amount(b, "MB/s") / 1e3,
		OfRead: map[roofline.Level]float64{}, OfCopy: map[roofline.Level]float64{},
	}
	if noRoof != nil {
		r.Notes = []Note{noRoof}
		return r
	}
	if clock := p.Find(record.Name{Family: record.Clock, Policy: r.Policy}); clock != nil {
		r.PerCycle = new(r.GBps / clock.Median)
	}
	for _, level := range record.Levels() {
		if read := p.Rate(record.ReadAt(level, r.Policy), threads); read > 0 {
			r.OfRead[level] = r.GBps / read
		}
		if copied := p.Rate(record.Name{Family: record.Memory, Level: level, Mode: record.Copy}, threads); copied > 0 {
			r.OfCopy[level] = 2 * r.GBps / copied
		}
	}
	return r
}

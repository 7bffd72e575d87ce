package tensor

import (
	"cmp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const giga = 1e9

// Cores is some of a measured host's.
type Cores struct {
	Profile *profile.Profile
	Count   int
	// Rate returns what they have of a case together, or 0.
	Rate func(record.Name) float64
}

// CoresFor returns those that some threads have.
func CoresFor(p *profile.Profile, threads int) Cores {
	known := map[record.Name]float64{} // a trace asks for the same few figures at each node
	return Cores{Profile: p, Count: threads, Rate: func(name record.Name) float64 {
		rate, isKnown := known[name]
		if !isKnown {
			rate = p.Rate(name, threads)
			known[name] = rate
		}
		return rate
	}}
}

// Device has the links whose bandwidth was measured. Without the caches' sizes that is only L1's, which any data crosses.
func (c Cores) Device() Device {
	var d Device
	add := func(name record.Name, dtype roofline.DType, unit Unit) {
		if rate := c.Rate(name); rate > 0 {
			d.Peaks = append(d.Peaks, Peak{dtype, rate * giga, unit})
		}
	}
	for _, dtype := range record.DTypes() {
		add(record.PeakOf(dtype, ""), dtype, AnyUnit)
		add(record.Name{Family: record.Matrix, DType: dtype}, dtype, MatrixUnit)
	}
	// The suite has no multiply-add for these, and that of the next narrower dtype is no slower.
	add(record.PeakOf(roofline.Int8, ""), Int16, AnyUnit)
	add(record.PeakOf(roofline.Int32, ""), roofline.Int64, AnyUnit)

	nearer := 0.0
	for _, level := range record.Levels() {
		if link, measured := c.Link(level); measured && (level == roofline.L1 || nearer > 0) {
			link.Nearer = nearer
			d.Links = append(d.Links, link)
		}
		nearer = max(nearer, c.Capacity(level))
	}
	return d
}

// Link returns a level's, as if nothing were cached in front of it.
func (c Cores) Link(level roofline.Level) (link Link, measured bool) {
	bandwidth := func(written float64) float64 {
		rate := profile.BandwidthFrom(c.Rate, level, &profile.Writes{Share: written})
		if written == 1 { // it may be zeros
			rate = max(rate, c.Rate(record.Name{Family: record.Memory, Level: level, Mode: record.Zero}))
		}
		return rate * giga
	}
	return Link{Name: string(level), Bandwidth: bandwidth}, bandwidth(0) > 0
}

// Capacity returns the bytes that the cores have of a cache together, or 0 if its size is not known.
func (c Cores) Capacity(level roofline.Level) float64 {
	instances := 1
	for _, cache := range c.Profile.Topology.DataCaches(level) {
		instances = max(instances, cache.Instances)
	}
	return float64(c.Profile.UsableSize(level)) * float64(min(cmp.Or(c.Count, 1), instances))
}

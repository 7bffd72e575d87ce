package tensor

import "github.com/ridgeline-go/ridgeline/roofline"

// Device is what some cores, or an accelerator, can do. Rates are per second.
type Device struct {
	Peaks []Peak
	// Links starts with the nearest.
	Links []Link
}

// Peak is the rate of one kind of arithmetic.
type Peak struct {
	// DType is "" if it is for any.
	DType roofline.DType
	Rate  float64
	Unit  Unit
}

// Unit says which work a peak is for.
type Unit int

// The units.
const (
	AnyUnit    Unit = iota
	MatrixUnit      // only contractions
	VectorUnit      // all but contractions
)

// Link is the way from one level of memory towards the arithmetic.
type Link struct {
	Name string
	// Nearer is the bytes that the cache in front of it holds, or 0.
	Nearer float64
	// Bandwidth takes the share of the bytes that is written.
	Bandwidth func(written float64) float64
}

// Limits is what holds some work back on a device. Times are in seconds.
type Limits struct {
	// Peak is zero if the device has none for the work.
	Peak        Peak
	ComputeTime float64
	// Traffic has the links that carry any, the nearest first.
	Traffic []Traffic
}

// Traffic is some work's on one link.
type Traffic struct {
	Link                      string
	Bytes, Written, Bandwidth float64
}

// Time returns how long the link needs.
func (t Traffic) Time() float64 {
	if t.Bytes == 0 {
		return 0
	}
	return t.Bytes / t.Bandwidth
}

// Limits charges each tensor to the level that it fits in, and the weights to the level that holds all the model's together.
// A cache that is too small still keeps as much as it can hold: real ones do, so a roof that assumed less would be beaten.
func (d Device) Limits(work Work, allWeights float64) Limits {
	limits := Limits{Peak: d.peakFor(work)}
	if limits.Peak.Rate > 0 {
		limits.ComputeTime = work.NeededOps() / limits.Peak.Rate
	}
	for _, link := range d.Links {
		traffic := Traffic{Link: link.Name}
		for _, operand := range work.Operands {
			rivals := operand.Bytes
			if operand.IsWeight {
				rivals = max(rivals, allWeights)
			}
			if rivals <= link.Nearer {
				continue
			}
			crossing := operand.Bytes * (1 - link.Nearer/rivals)
			traffic.Bytes += crossing
			if operand.Written {
				traffic.Written += crossing
			}
		}
		if traffic.Bytes > 0 {
			traffic.Bandwidth = link.Bandwidth(traffic.Written / traffic.Bytes)
			limits.Traffic = append(limits.Traffic, traffic)
		}
	}
	return limits
}

// peakFor takes the fastest unit of the work's own dtype, or else the fastest that can stand in for it.
func (d Device) peakFor(work Work) Peak {
	var own, standIn Peak
	for _, peak := range d.Peaks {
		switch {
		case peak.Unit == MatrixUnit && !work.Contracts, peak.Unit == VectorUnit && work.Contracts:
		case peak.DType == "" || peak.DType == work.DType:
			if peak.Rate > own.Rate {
				own = peak
			}
		case CanStandIn(peak.DType, work.DType) && peak.Rate > standIn.Rate:
			standIn = peak
		}
	}
	if own.Rate > 0 {
		return own
	}
	return standIn
}

// Tightest returns the link that needs the longest. It is zero if there is no traffic.
func (l Limits) Tightest() (tightest Traffic) {
	for _, traffic := range l.Traffic {
		if traffic.Time() > tightest.Time() {
			tightest = traffic
		}
	}
	return tightest
}

// Time returns the least: arithmetic and all the links can work at once.
func (l Limits) Time() float64 { return max(l.ComputeTime, l.Tightest().Time()) }

// IsMemoryBound reports whether a link needs longer than the arithmetic.
func (l Limits) IsMemoryBound() bool { return l.Tightest().Time() > l.ComputeTime }

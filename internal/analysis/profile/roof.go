package profile

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Ridge is where one level's read bandwidth meets one dtype's peak.
type Ridge struct {
	DType  roofline.DType
	Policy roofline.Policy
	Level  roofline.Level
	roofline.Roof
}

// Roof returns a dtype's peak and a level's read bandwidth, if both were measured.
func (p *Profile) Roof(dtype roofline.DType, policy roofline.Policy, level roofline.Level) (roofline.Roof, bool) {
	peak, read := p.Find(record.PeakOf(dtype, policy)), p.Find(record.ReadAt(level, policy))
	if peak == nil || read == nil {
		return roofline.Roof{}, false
	}
	return roofline.Roof{Peak: peak.Median, Bandwidth: read.Median}, true
}

// Ridges returns every roof that the profile has, by dtype, policy and level.
func (p *Profile) Ridges() (ridges []Ridge) {
	for _, peak := range p.Family(record.Compute) {
		for _, level := range record.Levels() {
			if roof, known := p.Roof(peak.Name.DType, peak.Name.Policy, level); known {
				ridges = append(ridges, Ridge{peak.Name.DType, peak.Name.Policy, level, roof})
			}
		}
	}
	return ridges
}

// Rate returns what that many threads can have of a case, or 0 if it is unknown:
// no more than one core gives each, nor than all cores give together. The name's policy is ignored.
func (p *Profile) Rate(name record.Name, threads int) float64 {
	one, all := p.Find(name.Under(roofline.Single)), p.Find(name.Under(roofline.Physical))
	switch {
	case threads == 1 && one != nil:
		return one.Median
	case threads == 1 || all == nil:
		return 0
	case one == nil || all.Setup != nil && threads >= all.Setup.Workers():
		return all.Median
	default:
		return min(all.Median, float64(threads)*one.Median)
	}
}

// ShareOfRoof returns a case of the Intensity family's operations per byte, and its share of the roof there, or 0.
func (p *Profile) ShareOfRoof(c *Case) (intensity, share float64) {
	intensity = float64(c.Name.OpsPerKiB) / bytesize.KiB
	if roof, known := p.Roof(roofline.Float32, roofline.Single, c.Name.Level); known {
		share = c.Median / roof.Attainable(intensity)
	}
	return intensity, share
}

// Scaling returns a level's read bandwidth by workers, the fewest first.
func (p *Profile) Scaling(level roofline.Level) []*Case {
	return p.Select(func(n record.Name) bool { return n.Family == record.Scaling && n.Level == level })
}

// Saturation returns the first of some cases that reaches nine tenths of their best bandwidth, and that best.
func Saturation(scaling []*Case) (enough *Case, best float64) {
	for _, c := range scaling {
		best = max(best, c.Median)
	}
	return scaling[slices.IndexFunc(scaling, func(c *Case) bool { return c.Median >= 0.9*best })], best
}

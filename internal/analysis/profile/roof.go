package profile

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Ridge is where one level's read bandwidth meets one dtype's peak.
type Ridge struct {
	DType  roofline.DType
	Policy roofline.Policy
	Level  roofline.Level
	roofline.Roof
}

// Limit is like [Profile.Find], but for a level's reads it returns the fastest case that makes the same traffic.
// Each of those has a kernel of its own and meets the host at another moment, and none may beat the roof.
func (p *Profile) Limit(name record.Name) *Case {
	c := p.Find(name)
	if c == nil || name != record.ReadAt(name.Level, name.Policy) || !p.Options.FastestRead {
		return c
	}
	return p.fastestLike(c)
}

func (p *Profile) fastestLike(read *Case) *Case {
	best := read
	for _, c := range p.Cases {
		if c.Median > best.Median && readsLike(c.Name, read.Name) {
			best = c
		}
	}
	return best
}

// readsLike reports whether a case reads the working set of a Memory case, with no more workers.
func readsLike(other, read record.Name) bool {
	if other.Level != read.Level {
		return false
	}
	switch other.Family {
	case record.Access: // the scattered patterns take a smaller set
		inOrder := []record.Pattern{record.UnitStride, record.Prefetch, record.Streams}
		return other.Policy == read.Policy && slices.Contains(inOrder, other.Pattern)
	case record.Mix:
		return other.Policy == read.Policy && other.WritePercent == 0
	case record.Scaling:
		return read.Policy == roofline.Physical || read.Policy == roofline.Single && other.Workers == 1
	}
	return false
}

// Roof returns a dtype's peak and a level's read bandwidth, if both were measured.
func (p *Profile) Roof(dtype roofline.DType, policy roofline.Policy, level roofline.Level) (roofline.Roof, bool) {
	peak, read := p.Find(record.PeakOf(dtype, policy)), p.Limit(record.ReadAt(level, policy))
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
	one, all := p.Limit(name.Under(roofline.Single)), p.Limit(name.Under(roofline.Physical))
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

// ShareOfRoof returns a case of the Intensity family's operations per byte, and its share of the delivered roof there, or zero.
func (p *Profile) ShareOfRoof(c *Case) (intensity float64, share stats.Figure) {
	intensity = float64(c.Name.OpsPerKiB) / bytesize.KiB
	peak, read := p.Find(record.PeakOf(roofline.Float32, roofline.Single)), p.Limit(record.ReadAt(c.Name.Level, roofline.Single))
	if peak == nil || read == nil {
		return intensity, share
	}
	flat, slope := peak.Figure(), read.Figure().Times(intensity)
	roof := stats.Figure{Value: min(flat.Value, slope.Value), Low: min(flat.Low, slope.Low), High: min(flat.High, slope.High)}
	return intensity, c.PickedFrom(len(p.Family(record.Intensity))).Over(roof)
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

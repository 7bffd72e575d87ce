package entitle

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// ForgetDevice leaves only the work. A time that was measured on the device goes with it, and so does the cost of its launches.
func (s *Spec) ForgetDevice() {
	if !s.IsList() {
		s.Op.DType = cmp.Or(s.Op.DType, s.Compute.DType)
	}
	if s.Compute.isGiven() || s.Link.Bandwidth != nil {
		s.Count, s.Seconds, s.LaunchSeconds = nil, nil, nil
	}
	if !slices.Contains(record.Levels(), roofline.Level(s.Link.Name)) {
		s.Link.Name = ""
	}
	s.Compute, s.Link = Compute{}, Link{Name: s.Link.Name}
}

// UseProfile takes whichever of the peak and the bandwidth the spec lacks from a measured profile. Its count is then one of cores.
func (s *Spec) UseProfile(p *profile.Profile, policy roofline.Policy) error {
	const giga = 1e9
	if err := s.checkNumbers(); err != nil {
		return err
	}
	from, err := sourceOf(p, policy, s.Count)
	if err != nil {
		return err
	}
	if s.Count != nil && (s.Compute.Peak != nil || s.Link.Bandwidth != nil) {
		return fmt.Errorf("--count takes the profile's figures for %s, so it cannot go with --peak or --bandwidth", from.scope())
	}
	s.Count, s.cores = nil, &tensor.Cores{Profile: p, Count: from.count(), Rate: from.rate}
	if s.IsList() { // each of its operations has a peak and links of its own
		s.Link.Measured = from.scope()
		return nil
	}
	if s.Compute.Peak == nil {
		name := record.PeakOf(computedIn(s.Op.DType), policy)
		peak := from.rate(name)
		if peak == 0 {
			return fmt.Errorf("the profile has no peak for dtype %q (--dtype) %s", s.Op.DType, from.where())
		}
		s.Compute = Compute{Name: fmt.Sprintf("%s peak, %s", name.DType, from.scope()), DType: name.DType, Peak: new(peak * giga)}
	}
	if s.Link.Bandwidth == nil {
		level := cmp.Or(roofline.Level(s.Link.Name), roofline.RAM)
		s.Link = Link{Name: string(level), Writes: s.Op.writes(), Measured: from.scope()}
		bandwidth := profile.BandwidthFrom(from.rate, level, s.Link.Writes)
		if bandwidth == 0 {
			return fmt.Errorf("the profile has no read bandwidth for link %q (--link) %s", level, from.where())
		}
		s.Link.Bandwidth = new(bandwidth * giga)
	}
	return nil
}

// writes takes the bytes for reads unless the spec says more.
func (op Op) writes() *profile.Writes {
	if op.WritePercent != nil {
		return &profile.Writes{Share: *op.WritePercent / 100}
	}
	if len(op.Shape) != 3 || op.Tile != nil && len(op.Tile) != 2 || op.matmul().A.Bits == 0 {
		return &profile.Writes{}
	}
	var r Result
	r.deriveMatmul(op)
	return &profile.Writes{Share: r.Matrices[2].Bytes / r.Bytes}
}

// source is the figures of one policy, or if cores is not 0, of that many.
type source struct {
	profile *profile.Profile
	policy  roofline.Policy
	cores   int
}

func sourceOf(p *profile.Profile, policy roofline.Policy, count *float64) (source, error) {
	from := source{profile: p, policy: policy}
	if count == nil || *count == 1 {
		return from, nil
	}
	if policy != roofline.Single {
		return from, fmt.Errorf("with --profile, --count is a number of cores, and --policy %s has its own: keep one", policy)
	}
	from.cores = int(min(*count, math.MaxInt32))
	if from.cores > p.Workers(roofline.Physical) {
		return from, fmt.Errorf("with --profile, --count is a number of cores, and the profile has no figures for %d; "+
			"--policy physical takes all that it measured", from.cores)
	}
	return from, nil
}

func (s source) rate(name record.Name) float64 {
	if s.cores > 0 {
		return s.profile.Rate(name, s.cores)
	}
	return cmp.Or(s.profile.Limit(name.Under(s.policy)), &profile.Case{}).Median
}

func (s source) count() int { return cmp.Or(s.cores, s.profile.Workers(s.policy), 1) }

func (s source) scope() string {
	switch {
	case s.cores > 0:
		return fmt.Sprintf("%d cores", s.cores)
	case s.policy == roofline.Single:
		return "one core"
	case s.policy == roofline.Physical:
		return "all cores"
	}
	return "policy " + string(s.policy)
}

func (s source) where() string { return "for " + s.scope() + " (--policy, --count)" }

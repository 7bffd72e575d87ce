package entitle

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// device returns what a list runs on: the spec's figures, and a profile's for what those leave open.
func (s *Spec) device() (d tensor.Device, err error) {
	count := *cmp.Or(s.Count, new(1.0))
	if s.cores != nil {
		d = s.cores.Device()
	}
	if s.Compute.isGiven() {
		if d.Peaks, err = s.Compute.peaks(count); err != nil {
			return d, err
		}
	}
	switch {
	case s.Link.Bandwidth != nil:
		d.Links = []tensor.Link{{Name: cmp.Or(s.Link.Name, "link"), Bandwidth: func(float64) float64 { return *s.Link.Bandwidth * count }}}
	case s.Link.Name != "":
		link, measured := s.cores.Link(roofline.Level(s.Link.Name))
		if !measured {
			return d, fmt.Errorf("the profile has no read bandwidth for link %q (--link) for %s", s.Link.Name, s.Link.Measured)
		}
		d.Links = []tensor.Link{link}
	case !slices.ContainsFunc(d.Links, func(l tensor.Link) bool { return l.Name == string(roofline.RAM) }):
		return d, fmt.Errorf("the profile lacks RAM's bandwidth for %s or its caches' sizes, so no tensor can be given a level: "+
			"name one of %v for all with --link", s.Link.Measured, record.Levels())
	}
	return d, nil
}

func (c Compute) isDerived() bool {
	return c.Array != nil || c.OpsPerCell != nil || c.Hertz != nil || c.Units != nil
}

func (c Compute) isGiven() bool { return c.Peak != nil || c.isDerived() || len(c.ByDType) > 0 }

// peaks takes a named dtype's peak to be a matrix unit's. All else runs at the vector peak, or without one at the highest.
func (c Compute) peaks(count float64) (peaks []tensor.Peak, err error) {
	rates := maps.Clone(c.ByDType)
	if c.Peak != nil || c.isDerived() {
		if c.DType == "" && len(rates) > 0 {
			return nil, errors.New("beside compute.ops_per_s_by_dtype, the other peak needs a compute.dtype")
		}
		rates = map[roofline.DType]float64{c.DType: c.peak()}
		maps.Copy(rates, c.ByDType)
	}
	highest := 0.0
	for _, name := range slices.Sorted(maps.Keys(rates)) {
		format, known := tensor.Plain(string(name))
		if !known && name != "" {
			return nil, fmt.Errorf("compute has a peak for %.40q, which is no dtype", name)
		}
		peaks = append(peaks, tensor.Peak{DType: format.DType, Rate: rates[name] * count, Unit: tensor.MatrixUnit})
		highest = max(highest, rates[name])
	}
	return append(peaks, tensor.Peak{Rate: *cmp.Or(c.VectorPeak, &highest) * count, Unit: tensor.VectorUnit}), nil
}

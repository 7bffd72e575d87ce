package entitle

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
)

// window is the keys of a convolution or a pooling. A list has an extent for each spatial dimension, or one for all.
type window struct {
	Filters  Extent  `json:"filters"`
	Groups   Extent  `json:"groups"`
	Kernel   Extents `json:"kernel"`
	Stride   Extents `json:"stride"`
	Padding  Extents `json:"padding"` // on each side, or "same"
	Dilation Extents `json:"dilation"`
}

func (r resolver) convolution(o *Operation) (s sized, err error) {
	shape, err := r.shapeOf(r.spelled(o.Shape), 1)
	if err != nil {
		return s, err
	}
	c, padded, err := r.slide(o, shape)
	if err != nil {
		return s, err
	}
	if o.Filters == "" {
		return s, errors.New(`it needs "filters": the channels of its output`)
	}
	if c.Filters, err = r.valueOf(o.Filters, 1); err != nil {
		return s, fmt.Errorf("filters: %w", err)
	}
	if c.Groups, err = r.valueOf(cmp.Or(o.Groups, "1"), 1); err != nil {
		return s, fmt.Errorf("groups: %w", err)
	}
	if math.Mod(c.Channels, c.Groups) != 0 || math.Mod(c.Filters, c.Groups) != 0 {
		return s, fmt.Errorf("its %g groups must divide both its %g channels and its %g filters", c.Groups, c.Channels, c.Filters)
	}
	formats, err := r.formats(o, 2)
	if err != nil {
		return s, err
	}
	s.inputs, s.output = []float64{shape.Elements(), c.Weights()}, c.Results()
	s.Work = tensor.Contraction(tensor.ComputeDType(formats[:2]...), c.Results(), c.Depth(),
		operands(formats, []float64{c.InputsRead(), c.Weights()}, s.output, true)...)
	s.Skippable = padded
	return s, nil
}

// slide finds the output of a kernel that moves over a shape of a batch, channels and spatial dimensions.
// It also returns the share of the products that fall on padding.
func (r resolver) slide(o *Operation, shape tensor.Shape) (c tensor.Convolution, onPadding float64, err error) {
	switch {
	case len(shape) < 3:
		return c, 0, fmt.Errorf("its shape (%s) needs a batch, channels, and one spatial size or more", joined(o.Shape))
	case o.Kernel == nil:
		return c, 0, errors.New(`it needs a "kernel"`)
	}
	c = tensor.Convolution{Batch: shape[0], Channels: shape[1], Input: shape[2:]}
	keepsSize := slices.Equal(o.Padding, Extents{"same"})
	givenPadding := o.Padding
	if keepsSize {
		givenPadding = nil
	}
	var stride, padding, dilation tensor.Shape
	for _, key := range []struct {
		name  string
		given Extents
		least float64 // and the default
		into  *tensor.Shape
	}{
		{"kernel", o.Kernel, 1, &c.Kernel}, {"stride", o.Stride, 1, &stride},
		{"padding", givenPadding, 0, &padding}, {"dilation", o.Dilation, 1, &dilation},
	} {
		if *key.into, err = r.onEachAxis(key.given, len(c.Input), key.least); err != nil {
			return c, 0, fmt.Errorf("%s: %w", key.name, err)
		}
	}
	for i, length := range c.Input {
		span := dilation[i]*(c.Kernel[i]-1) + 1
		padded := length + 2*padding[i]
		if keepsSize {
			padded = length + span - 1
		}
		if span > padded {
			return c, 0, fmt.Errorf("its kernel spans %g, which is more than size %q (%g) with its padding", span, r.spelled(o.Shape)[2+i], length)
		}
		c.Output = append(c.Output, math.Floor((padded-span)/stride[i])+1)
		if keepsSize {
			padding[i] = math.Ceil(max(0, (c.Output[i]-1)*stride[i]+span-length) / 2)
		}
	}
	return c, c.PaddedShare(stride, dilation, padding), nil
}

func (r resolver) onEachAxis(given Extents, axes int, least float64) (tensor.Shape, error) {
	values, err := r.shapeOf(r.spelled(given), least)
	switch {
	case err != nil:
		return nil, err
	case len(values) == 0:
		return slices.Repeat(tensor.Shape{least}, axes), nil
	case len(values) == 1:
		return slices.Repeat(values, axes), nil
	case len(values) != axes:
		return nil, fmt.Errorf("it has %d sizes, and the shape has %d spatial ones", len(values), axes)
	}
	return values, nil
}

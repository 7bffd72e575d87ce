package entitle

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// The range of a spec's numbers, so that no product overflows.
const smallest, largest = 1e-30, 1e30

func (s *Spec) checkNumbers() error {
	if launch := s.LaunchSeconds; launch != nil && !(*launch >= 0 && *launch < largest) {
		return fmt.Errorf("launch_s (--launch) is %g, and must be finite and not negative", *launch)
	}
	if percent := s.Op.WritePercent; percent != nil && !(*percent >= 0 && *percent <= 100) {
		return fmt.Errorf("op.write_percent (--writes) is %g, and must be from 0 to 100", *percent)
	}
	one := func(v *float64) []float64 {
		if v == nil {
			return nil
		}
		return []float64{*v}
	}
	for _, field := range []struct {
		name   string
		values []float64
		whole  bool
	}{
		{"op.ops (--ops)", one(s.Op.Ops), false}, {"op.bytes (--bytes)", one(s.Op.Bytes), false},
		{"op.shape (--matmul)", s.Op.Shape, true}, {"op.tile (--tile)", s.Op.Tile, true},
		{"compute.ops_per_s (--peak)", one(s.Compute.Peak), false}, {"compute.array", s.Compute.Array, true},
		{"compute.ops_per_cell", one(s.Compute.OpsPerCell), false}, {"compute.clock_hz", one(s.Compute.Hertz), false},
		{"compute.units", one(s.Compute.Units), true}, {"link.bytes_per_s (--bandwidth)", one(s.Link.Bandwidth), false},
		{"count (--count)", one(s.Count), true}, {"time_s (--time)", one(s.Seconds), false},
		{"compute.ops_per_s_by_dtype", slices.Collect(maps.Values(s.Compute.ByDType)), false},
		{"compute.vector_ops_per_s", one(s.Compute.VectorPeak), false},
	} {
		for _, v := range field.values {
			if !(v > smallest && v < largest) {
				return fmt.Errorf("%s is %g, and must be positive and finite (between 1e-30 and 1e30)", field.name, v)
			}
			if field.whole && (v != math.Trunc(v) || v > 1e12) {
				return fmt.Errorf("%s is %g, and must be a whole number up to 1e12", field.name, v)
			}
		}
	}
	return nil
}

// checkDevice lets a list leave to a profile what it lacks.
func (s *Spec) checkDevice() error {
	c, isMeasured := s.Compute, s.IsList() && s.cores != nil
	switch {
	case c.Scope != s.Link.Scope && c.Scope != "" && s.Link.Scope != "":
		return fmt.Errorf("mixed scopes: compute.scope is %q, but link.scope is %q; "+
			"give both for the same part of the device", c.Scope, s.Link.Scope)
	case c.Peak != nil && c.isDerived():
		return errors.New("the peak is both given (compute.ops_per_s) and derived (compute.array and the like): keep one")
	case !c.isGiven() && !isMeasured, c.isDerived() && (c.OpsPerCell == nil || c.Hertz == nil || len(c.Array) > 4):
		return errors.New("the peak is missing: give --peak, --profile, " +
			"or compute.array (up to 4 sides) with ops_per_cell and clock_hz")
	case s.Link.Bandwidth == nil && !isMeasured:
		return errors.New("the bandwidth is missing: give --bandwidth, --profile or link.bytes_per_s")
	}
	return nil
}

// checkIsSingle refuses what only a list would read.
func (s *Spec) checkIsSingle() error {
	if s.Name != "" || s.Sizes != nil || s.DTypes != nil || s.LaunchSeconds != nil || s.Sweeps != nil ||
		s.Compute.ByDType != nil || s.Compute.VectorPeak != nil {
		return errors.New(`name, sizes (--size), dtypes, launch_s (--launch), ops_per_s_by_dtype and vector_ops_per_s ` +
			`go with a list of operations ("ops"), and the spec has none`)
	}
	return nil
}

func (s *Spec) checkWork() error {
	op, c := s.Op, s.Compute
	switch {
	case op.DType != "" && c.DType != "" && computedIn(op.DType) != computedIn(c.DType):
		return fmt.Errorf("mixed dtypes: op.dtype is %s, but the peak (compute.dtype) is for %s. "+
			`In a list of operations ("ops"), each tensor has its own`, op.DType, c.DType)
	case op.Shape == nil && (op.Ops == nil || op.Bytes == nil || op.Tile != nil):
		return errors.New("the work is missing: give --ops and --bytes, or a matmul's shape with --matmul")
	case op.Shape == nil:
		return nil
	case op.Ops != nil || op.Bytes != nil:
		return errors.New("the work is both given (op.ops, op.bytes) and derived (op.shape): keep one")
	case op.Name != "matmul":
		return fmt.Errorf("op.name is %q, but work can be derived from a shape only for \"matmul\"", op.Name)
	case len(op.Shape) != 3 || op.Tile != nil && len(op.Tile) != 2:
		return errors.New("op.shape (--matmul) takes M, N and K, and op.tile (--tile) takes rows and columns")
	}
	if _, err := tensor.ParseFormat(string(op.DType)); err != nil {
		return fmt.Errorf("op.dtype (--dtype): %w", err)
	}
	return nil
}

// computedIn returns the dtype that a name stands for, or one that is not known as it is.
func computedIn(name roofline.DType) roofline.DType {
	format, _ := tensor.ParseFormat(string(name))
	return cmp.Or(format.DType, name)
}

package entitle

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Result is the entitlement, and the steps that lead to it.
type Result struct {
	Name       string       `json:"name"`
	Link       string       `json:"link"`
	Peak       float64      `json:"peak_ops_per_s"`
	Bandwidth  float64      `json:"bytes_per_s"`
	Ops        float64      `json:"ops"`
	Bytes      float64      `json:"bytes"`
	Ridge      float64      `json:"ridge"`
	Intensity  float64      `json:"arithmetic_intensity"`
	Attainable float64      `json:"attainable_ops_per_s"`
	MinSeconds float64      `json:"min_time_s"`
	Bound      report.Bound `json:"bound"`
	Fraction   float64      `json:"fraction_of_roof,omitempty"`
	Steps      []Step       `json:"steps"`
}

// Step is one line of the working.
type Step struct {
	Name    string  `json:"name"`
	Working string  `json:"working"`
	Value   float64 `json:"value"`
	Unit    string  `json:"unit"`
}

func (r *Result) step(name string, value float64, unit, format string, args ...any) float64 {
	r.Steps = append(r.Steps, Step{name, fmt.Sprintf(format, args...), value, unit})
	return value
}

// Solve refuses a spec that is incomplete or contradicts itself, naming the field.
func (s *Spec) Solve() (*Result, error) {
	if err := cmp.Or(s.checkNumbers(), s.checkSense()); err != nil {
		return nil, err
	}
	r := &Result{Name: strings.TrimSpace(fmt.Sprintf("%s %s", s.Op.DType, cmp.Or(s.Op.Name, "work"))), Link: cmp.Or(s.Link.Name, "link")}
	s.solveRoof(r)
	s.solveWork(r)
	roof := roofline.Roof{Peak: r.Peak, Bandwidth: r.Bandwidth}
	r.Ridge = r.step("ridge", roof.Ridge(), "OP/B", "peak ÷ bandwidth")
	r.Intensity = r.step("intensity", r.Ops/r.Bytes, "OP/B", "operations ÷ bytes")
	r.Attainable = r.step("attainable", roof.Attainable(r.Intensity), "OP/s", "min(peak, intensity × bandwidth)")
	r.MinSeconds = r.step("least time", r.Ops/r.Attainable, "s", "operations ÷ attainable")
	if r.Bound = report.ComputeBound; r.Intensity < r.Ridge {
		r.Bound = report.MemoryBound
	}
	if s.Seconds != nil {
		r.Fraction = r.step("share of roof", r.MinSeconds / *s.Seconds, "", "least time ÷ %g s", *s.Seconds)
	}
	return r, nil
}

func (s *Spec) solveRoof(r *Result) {
	count, times := 1.0, ""
	if s.Count != nil {
		count, times = *s.Count, fmt.Sprintf(" × %g %s", *s.Count, cmp.Or(s.Compute.Scope, "unit")+"s")
	}
	if c := s.Compute; c.Peak != nil {
		r.Peak = r.step("peak", *c.Peak*count, "OP/s", "%s%s", cmp.Or(c.Name, "given"), times)
	} else {
		cells, units := 1.0, *cmp.Or(c.Units, new(1.0))
		working := ""
		for _, side := range c.Array {
			cells, working = cells*side, working+fmt.Sprintf("%g × ", side)
		}
		r.Peak = r.step("peak", cells**c.OpsPerCell**c.Hertz*units*count, "OP/s", "%s%g OP × %g GHz × %g %s%s",
			working, *c.OpsPerCell, *c.Hertz/1e9, units, cmp.Or(c.Name, "unit"), times)
	}
	r.Bandwidth = r.step("bandwidth", *s.Link.Bandwidth*count, "B/s", "%s%s", cmp.Or(s.Link.Name, "given"), times)
}

// solveWork counts a matmul's reloads: each column of output tiles reads all
// of A, each row of them reads all of B, and C is written once.
func (s *Spec) solveWork(r *Result) {
	op := s.Op
	if op.Shape == nil {
		r.Ops, r.Bytes = r.step("operations", *op.Ops, "OP", "given"), r.step("bytes", *op.Bytes, "B", "given")
		return
	}
	m, n, k, size := op.Shape[0], op.Shape[1], op.Shape[2], float64(op.DType.Size())
	readsOfA, readsOfB := 1.0, 1.0
	if op.Tile != nil {
		readsOfA, readsOfB = math.Ceil(n/op.Tile[1]), math.Ceil(m/op.Tile[0])
	}
	r.Ops = r.step("operations", 2*m*n*k, "OP", "2 × %g × %g × %g", m, n, k)
	r.Bytes = r.step("bytes of A", m*k*size*readsOfA, "B", "%g × %g × %g B, read %g×", m, k, size, readsOfA) +
		r.step("bytes of B", k*n*size*readsOfB, "B", "%g × %g × %g B, read %g×", k, n, size, readsOfB) +
		r.step("bytes of C", m*n*size, "B", "%g × %g × %g B, written 1×", m, n, size)
	r.step("bytes", r.Bytes, "B", "A + B + C")
}

func (s *Spec) checkNumbers() error {
	const smallest, largest = 1e-30, 1e30 // so that no product overflows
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

func (s *Spec) checkSense() error {
	op, c := s.Op, s.Compute
	derived := c.Array != nil || c.OpsPerCell != nil || c.Hertz != nil || c.Units != nil
	switch {
	case op.DType != "" && c.DType != "" && op.DType != c.DType:
		return fmt.Errorf("mixed dtypes: op.dtype is %s, but the peak (compute.dtype) is for %s", op.DType, c.DType)
	case c.Scope != s.Link.Scope && c.Scope != "" && s.Link.Scope != "":
		return fmt.Errorf("mixed scopes: compute.scope is %q, but link.scope is %q; give both for the same part of the device", c.Scope, s.Link.Scope)
	case c.Peak != nil && derived:
		return errors.New("the peak is both given (compute.ops_per_s) and derived (compute.array and the like): keep one")
	case c.Peak == nil && (c.OpsPerCell == nil || c.Hertz == nil || len(c.Array) > 4):
		return errors.New("the peak is missing: give --peak, --profile, or compute.array (up to 4 sides) with ops_per_cell and clock_hz")
	case s.Link.Bandwidth == nil:
		return errors.New("the bandwidth is missing: give --bandwidth, --profile or link.bytes_per_s")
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
	case op.DType.Size() == 0:
		return fmt.Errorf("op.dtype (--dtype) is %q: choose from %v", op.DType, record.AllDTypes())
	}
	return nil
}

// UseProfile takes whichever of the peak and the bandwidth the spec lacks from a measured profile.
func (s *Spec) UseProfile(p *report.Profile, policy roofline.Policy) error {
	const giga = 1e9
	if s.Compute.Peak == nil && s.Compute.Hertz == nil {
		dtype := cmp.Or(s.Compute.DType, s.Op.DType)
		peak := p.Compute[dtype][policy]
		if peak == nil {
			return fmt.Errorf("the profile has no peak for dtype %q (--dtype) under policy %q (--policy)", dtype, policy)
		}
		s.Compute = Compute{Name: peak.Benchmark, DType: dtype, Scope: string(policy), Peak: new(peak.Median * giga)}
	}
	if s.Link.Bandwidth == nil {
		level := cmp.Or(roofline.Level(s.Link.Name), roofline.RAM)
		memory := p.Memory[level][policy]
		if memory == nil || memory.Read == nil {
			return fmt.Errorf("the profile has no read bandwidth for link %q (--link) under policy %q (--policy)", level, policy)
		}
		s.Link = Link{Name: string(level), Scope: string(policy), Bandwidth: new(memory.Read.Median * giga)}
	}
	return nil
}

package entitle

import (
	"cmp"
	"math"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Result is the entitlement: the least time that the work can take on the device.
// Rates are per second.
type Result struct {
	Spec *Spec
	roofline.Roof
	Ops, Bytes float64
	// Matrices holds the traffic of A, B and C, if the work is derived from a matmul's shape.
	Matrices []Matrix

	Intensity  float64
	Attainable float64
	MinSeconds float64
	Bound      placement.Bound
	Fraction   float64 // of the roof; 0 without a measured time
}

// Matrix is one operand of a matmul, and how often it crosses the link.
type Matrix struct {
	Rows, Columns, Crossings float64
	Bytes                    float64
}

// Solve refuses a spec that is incomplete or contradicts itself, naming the field.
func (s *Spec) Solve() (*Result, error) {
	if err := cmp.Or(s.checkNumbers(), s.checkSense()); err != nil {
		return nil, err
	}
	count := *cmp.Or(s.Count, new(1.0))
	r := &Result{Spec: s, Roof: roofline.Roof{Peak: s.Compute.peak() * count, Bandwidth: *s.Link.Bandwidth * count}}
	if s.Op.Shape == nil {
		r.Ops, r.Bytes = *s.Op.Ops, *s.Op.Bytes
	} else {
		r.deriveMatmul(s.Op)
	}
	r.Intensity = r.Ops / r.Bytes
	r.Attainable = r.Roof.Attainable(r.Intensity)
	r.MinSeconds = r.Ops / r.Attainable
	r.Bound = placement.ComputeBound
	if r.Intensity < r.Ridge() {
		r.Bound = placement.MemoryBound
	}
	if s.Seconds != nil {
		r.Fraction = r.MinSeconds / *s.Seconds
	}
	return r, nil
}

// UnitCount returns how many arrays there are.
func (c Compute) UnitCount() float64 { return *cmp.Or(c.Units, new(1.0)) }

func (c Compute) peak() float64 {
	if c.Peak != nil {
		return *c.Peak
	}
	cells := 1.0
	for _, side := range c.Array {
		cells *= side
	}
	return cells * *c.OpsPerCell * *c.Hertz * c.UnitCount()
}

// deriveMatmul counts the reloads: each column of output tiles reads all of A,
// each row of them reads all of B, and C is written once.
func (r *Result) deriveMatmul(op Op) {
	m, n, k := op.Shape[0], op.Shape[1], op.Shape[2]
	readsOfA, readsOfB := 1.0, 1.0
	if op.Tile != nil {
		readsOfA, readsOfB = math.Ceil(n/op.Tile[1]), math.Ceil(m/op.Tile[0])
	}
	add := func(rows, columns, crossings float64) {
		bytes := rows * columns * float64(op.DType.Size()) * crossings
		r.Matrices = append(r.Matrices, Matrix{rows, columns, crossings, bytes})
		r.Bytes += bytes
	}
	add(m, k, readsOfA)
	add(k, n, readsOfB)
	add(m, n, 1)
	r.Ops = 2 * m * n * k
}

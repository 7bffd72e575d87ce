package entitle

import (
	"cmp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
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
	// Tiles is for a matmul on a profile.
	Tiles []tensor.Tile

	Intensity  float64
	Attainable float64
	MinSeconds float64
	Bound      placement.Bound
	Fraction   float64 // of the roof; 0 without a measured time
}

// Matrix is one operand of a matmul, and how often it crosses the link.
type Matrix struct {
	Rows, Columns, Crossings float64
	ElementBytes, Bytes      float64
}

// Solve refuses a spec that is incomplete or contradicts itself, naming the field.
func (s *Spec) Solve() (*Result, error) {
	if err := cmp.Or(s.checkNumbers(), s.checkIsSingle(), s.checkDevice(), s.checkWork()); err != nil {
		return nil, err
	}
	count := *cmp.Or(s.Count, new(1.0))
	r := &Result{Spec: s, Roof: roofline.Roof{Peak: s.Compute.peak() * count, Bandwidth: *s.Link.Bandwidth * count}}
	if s.Op.Shape == nil {
		r.Ops, r.Bytes = *s.Op.Ops, *s.Op.Bytes
	} else {
		r.deriveMatmul(s.Op)
		if s.cores != nil {
			r.Tiles = tilesUnder(r.Peak, s.cores.Tiles(s.Op.matmul()))
		}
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

// matmul takes an operation whose shape has been checked.
func (op Op) matmul() tensor.Matmul {
	format, _ := tensor.ParseFormat(string(op.DType))
	return tensor.Matmul{M: op.Shape[0], N: op.Shape[1], K: op.Shape[2], A: format, B: format, C: format}
}

func (r *Result) deriveMatmul(op Op) {
	m := op.matmul()
	rows, columns := m.M, m.N
	if op.Tile != nil {
		rows, columns = op.Tile[0], op.Tile[1]
	}
	ofA, ofB := m.Crossings(rows, columns)
	work, element := m.Tiled(rows, columns), m.A.Read(1).Bytes
	r.Ops, r.Bytes = work.Ops, work.Bytes()
	r.Matrices = []Matrix{
		{m.M, m.K, ofA, element, work.Operands[0].Bytes},
		{m.K, m.N, ofB, element, work.Operands[1].Bytes},
		{m.M, m.N, 1, element, work.Operands[2].Bytes},
	}
}

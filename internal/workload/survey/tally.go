package survey

import (
	"maps"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/instr"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// instruction is one executed instruction and its counts per iteration.
type instruction struct {
	site
	instr.Class
	executed       float64
	loaded, stored float64
	fetched        roofline.Traffic // by read misses
	writtenBack    roofline.Traffic
	samples        float64
}

// tally sums instructions up. The caller fills in the name, the position and the time share.
func tally(code []*instruction) record.Part {
	part := record.Part{Ops: map[roofline.DType]float64{}, Bytes: roofline.Traffic{}}
	for _, in := range code {
		if in.Ops > 0 {
			part.Ops[in.DType] += in.executed * float64(in.Ops)
		}
		part.Bytes[roofline.L1] += in.loaded + in.stored
		for level, bytes := range in.fetched {
			part.Bytes[level] += bytes + in.writtenBack[level]
		}
	}
	part.Instructions = mixOf(code, record.MainDType(part.Ops))
	for dtype, ops := range part.Ops {
		part.Ops[dtype] = tidy(ops)
	}
	for level, bytes := range part.Bytes {
		part.Bytes[level] = tidy(bytes)
	}
	return part
}

// tidy drops the digits that only show rounding.
func tidy(v float64) float64 { return math.Round(v*1e3) / 1e3 }

func mixOf(code []*instruction, dtype roofline.DType) (mix record.Instructions) {
	// An instruction that no ceiling measures is slow, so a few of them set the pace.
	const unmatchedShare, multiplyShare = 0.1, 0.3
	byWidth, byKind := map[int]float64{}, map[record.Kind]float64{}
	var total, fused, integers, unmatched float64
	for _, in := range code {
		if in.Kind != "" {
			integers += in.executed
		}
		if in.Kind == record.Unmatched {
			unmatched += in.executed
		}
		if ops := in.executed * float64(in.Ops); ops > 0 && in.DType == dtype {
			total += ops
			byWidth[in.VectorBits] += ops
			byKind[in.Kind] += ops
			if in.FMA {
				fused += ops
			}
		}
	}
	if total == 0 {
		return mix
	}
	mix = record.Instructions{VectorBits: commonest(byWidth), FMAShare: tidy(fused / total), Kind: commonest(byKind)}
	switch {
	case record.IsFloat(dtype):
	case unmatched > unmatchedShare*integers:
		mix.Kind = record.Unmatched
	case byKind[record.MultiplyAdd] > multiplyShare*total:
		mix.Kind = record.MultiplyAdd
	}
	return mix
}

func commonest[K int | record.Kind](weights map[K]float64) (best K) {
	most := 0.0
	for _, key := range slices.Sorted(maps.Keys(weights)) {
		if weights[key] > most {
			best, most = key, weights[key]
		}
	}
	return best
}

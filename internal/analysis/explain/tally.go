package explain

import (
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// tallyExactly sums the operations and the bytes up.
func tallyExactly(code []*instruction) record.Part {
	part := record.Part{Ops: map[roofline.DType]float64{}, Bytes: roofline.Traffic{}}
	part.Written, part.Unread = roofline.Traffic{}, roofline.Traffic{}
	for _, in := range code {
		if in.Ops > 0 {
			part.Ops[in.DType] += in.Executed * float64(in.Ops)
		}
		part.Executed += in.Executed
		part.Bytes[roofline.L1] += in.loaded + in.stored
		part.Written[roofline.L1] += in.stored
		for _, l := range in.links {
			part.Bytes[l.level] += l.fetched + l.writtenBack
			part.Written[l.level] += l.writtenBack
			part.Unread[l.level] += l.allocated
		}
	}
	return part
}

// tally sums instructions up. The caller fills in the name, the position and the times.
func tally(code []*instruction, limits tuning.Code) record.Part {
	part := tallyExactly(code)
	part.Instructions = mixOf(code, record.MainDType(part.Ops), limits)
	part.Numeric = arithmetic(code, record.MainDType(part.Ops)) > limits.Numeric*part.Executed
	part.Executed = record.Tidy(part.Executed)
	for dtype, ops := range part.Ops {
		part.Ops[dtype] = record.Tidy(ops)
	}
	for _, traffic := range []roofline.Traffic{part.Bytes, part.Written, part.Unread} {
		for level, bytes := range traffic {
			traffic[level] = record.Tidy(bytes)
		}
	}
	return part
}

// arithmetic counts the floating-point or vector instructions of a dtype.
func arithmetic(code []*instruction, dtype roofline.DType) (executed float64) {
	for _, in := range code {
		if in.Ops > 0 && in.DType == dtype && (record.IsFloat(dtype) || in.VectorBits > 0) {
			executed += in.Executed
		}
	}
	return executed
}

func mixOf(code []*instruction, dtype roofline.DType, limits tuning.Code) (mix record.Instructions) {
	byWidth, byKind := map[int]float64{}, map[record.Kind]float64{}
	var total, fused, integers, unmatched float64
	for _, in := range code {
		if in.Kind != "" {
			integers += in.Executed
		}
		if in.Kind == record.Unmatched {
			unmatched += in.Executed
		}
		if ops := in.Executed * float64(in.Ops); ops > 0 && in.DType == dtype {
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
	mix = record.Instructions{VectorBits: commonest(byWidth), FMAShare: record.Tidy(fused / total), Kind: commonest(byKind)}
	switch {
	case record.IsFloat(dtype):
	case unmatched > limits.Unmatched*integers:
		mix.Kind = record.Unmatched
	case byKind[record.MultiplyAdd] > limits.Multiplies*total:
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

package explain

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Amounts is some of what a stack has in an iteration.
type Amounts struct {
	// Sampled and OfCause are in nanoseconds.
	Sampled, OfCause float64
	Cause            record.Cause
	// Operations are those of the main dtype.
	Instructions, Operations, Mispredicts float64
	Bytes                                 roofline.Traffic
}

// ByStack yields all its time and all its counts. A stack may come more than once.
func (r *Report) ByStack(yield func(causes.Stack, Amounts) bool) {
	if e := r.explanation; e != nil {
		for stack, share := range e.Times {
			if !yield(stack, Amounts{Sampled: share * e.Nanos()}) {
				return
			}
		}
		for _, c := range e.Charges {
			if !yield(c.Stack, Amounts{Cause: c.Cause, OfCause: c.Share * e.Nanos()}) {
				return
			}
		}
	}
	dtype := record.MainDType(r.Total.Ops)
	for _, piece := range r.explanation.WithCallers(instructionsOf(r.code)) {
		index := piece.Stack[0].Instruction
		counted := tallyExactly(r.code[index : index+1])
		if counted.Executed == 0 {
			continue
		}
		part := piece.Share / counted.Executed
		for level := range counted.Bytes {
			counted.Bytes[level] *= part
		}
		if !yield(piece.Stack, Amounts{
			Instructions: piece.Share, Operations: part * counted.Ops[dtype], Mispredicts: part * r.explanation.Mispredicts(index), Bytes: counted.Bytes,
		}) {
			return
		}
	}
}

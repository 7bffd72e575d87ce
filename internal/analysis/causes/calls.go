package causes

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// enters reports whether one of its edges calls another function. Go's scheduler starts
// and resumes a goroutine by a jump, and what that then does is none of the scheduler's.
func (in *Instruction) enters(edge pipeline.Edge, code []Instruction) bool {
	return edge.To != pipeline.Nowhere && in.Control != instr.Return && in.Function() != "gogo" &&
		code[edge.To].Function() != in.Function()
}

// SharesOutside returns, for each function, the share of its calls that do not come from beneath an excluded one.
// A function such as memmove works for the allocator as well as for the user.
func SharesOutside(code []Instruction, excluded func(function string) bool) map[string]float64 {
	type call struct{ from, to string }
	calls, entries, shares := map[call]float64{}, map[string]float64{}, map[string]float64{}
	var order []call
	for _, in := range code {
		if _, seen := shares[in.Function()]; !seen {
			shares[in.Function()] = 1
			if excluded(in.Function()) {
				shares[in.Function()] = 0
			}
		}
		for _, edge := range in.Taken {
			if !in.enters(edge, code) {
				continue
			}
			c := call{in.Function(), code[edge.To].Function()}
			if _, seen := calls[c]; !seen {
				order = append(order, c)
			}
			calls[c], entries[c.to] = calls[c]+edge.Count, entries[c.to]+edge.Count
		}
	}
	const deepest = 16
	for range deepest {
		outside := map[string]float64{}
		for _, c := range order {
			outside[c.to] += calls[c] * shares[c.from]
		}
		for function, count := range entries {
			if count > 0 {
				shares[function] = min(shares[function], outside[function]/count)
			}
		}
	}
	return shares
}

// ownCode returns the instructions with only those of their counts whose time has no measured cause.
func ownCode(code []Instruction, classes Classifier) []pipeline.Instruction {
	shares := SharesOutside(code, func(function string) bool { return classes.function(function) != "" })
	own := make([]pipeline.Instruction, len(code))
	returns := map[string][]pipeline.Edge{}
	for i, in := range code {
		share := shares[in.Function()]
		own[i] = in.Instruction
		own[i].Scale(share)
		if classes.CauseOf(Stack{in.At}) != "" { // an inlined lock
			own[i].Unit = ""
		}
		for j, edge := range in.Taken {
			if edge.To == pipeline.Nowhere {
				continue
			}
			switch callee := code[edge.To].Function(); {
			case shares[callee] == 0:
				own[i].Taken[j].To = pipeline.Nowhere
			case in.Control == instr.Call && share > 0:
				returns[callee] = append(returns[callee], pipeline.Edge{To: in.Next, Count: share * edge.Count})
			}
		}
	}
	for i, in := range code {
		if in.Control == instr.Return {
			own[i].Taken = returns[in.Function()]
		}
	}
	return own
}

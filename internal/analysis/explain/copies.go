package explain

import (
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// markCopies finds where Go's compiler copies a large value of the user's to the stack,
// as for a range variable or an argument. That is a run of wide moves, in a loop of its own if it is long.
func (p *program) markCopies() {
	p.markCallsThatCopy()
	for start, end := 0, 0; start < len(p.code); start = max(end, start+1) {
		var loaded, stored int
		for end = start; end < len(p.code) && p.code[end].isWideMove() &&
			p.code[end].At.Frames[0] == p.code[start].At.Frames[0]; end++ {
			if loaded += p.code[end].Loads; p.isOnStack(end) {
				stored += p.code[end].Stores
			}
		}
		if min(loaded, stored) < p.limits.LargeCopy {
			continue
		}
		p.code[start].copies = true
		for _, in := range p.withOwnLoop(p.code[start:end]) {
			in.Overhead = true
		}
	}
}

// markCallsThatCopy is for Go before 1.26, which calls a routine in the place of those moves.
func (p *program) markCallsThatCopy() {
	for _, in := range p.code {
		for _, edge := range in.Taken {
			if in.At.Frames[0].Own && in.Control == instr.Call && edge.To != pipeline.Nowhere && causes.IsCopy(p.code[edge.To].Function()) {
				in.copies, in.Overhead = true, true
				for _, move := range p.functionAround(edge.To) {
					move.Overhead = true
				}
			}
		}
	}
}

func (in *instruction) isWideMove() bool {
	const wide = 16
	line := in.At.Frames[0]
	return in.Unit == "" && max(in.Loads, in.Stores) >= wide && line.Own && strings.HasSuffix(line.File, ".go")
}

// isOnStack follows an instruction's address back to where its register was set.
func (p *program) isOnStack(i int) bool {
	const reach = 24 // instructions
	base := p.code[i].Address.Base
	for _, in := range slices.Backward(p.code[max(0, i-reach):i]) {
		if base != instr.StackPointer && slices.Contains(in.Writes, base) {
			return in.Formula == instr.AddressOf && in.Address.Base == instr.StackPointer ||
				slices.Contains(in.Reads, instr.StackPointer)
		}
	}
	return base == instr.StackPointer
}

// withOwnLoop adds the instructions that step and end a loop which has no others.
func (p *program) withOwnLoop(moves []*instruction) []*instruction {
	const bookkeeping = 4
	if moves[0].loop == 0 {
		return moves
	}
	loop := p.codeOf(moves[0].Region())
	isOfAnotherLine := func(in *instruction) bool { return in.At.Frames[0] != moves[0].At.Frames[0] }
	if len(loop) > len(moves)+bookkeeping || slices.ContainsFunc(loop, isOfAnotherLine) {
		return moves
	}
	return loop
}

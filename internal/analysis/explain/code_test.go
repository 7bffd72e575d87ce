package explain

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// The layout is Go's: the outer loop's step comes before its test, and the inner loop after both.
func TestLoopsNestByControlFlow(t *testing.T) {
	jump := func(offset int64) instr.Class { return instr.Class{Branches: true, Offset: offset, Stops: true} }
	branch := func(offset int64) instr.Class { return instr.Class{Branches: true, Offset: offset} }
	var code []*instruction
	for address, class := range []instr.Class{
		jump(2), {}, branch(5), jump(2), {},
		branch(-1), jump(-5), {Stops: true},
	} {
		class.Length = 1
		code = append(code, &instruction{site: site{address: uint64(address)}, Class: class})
	}
	loops := findLoops(code, 0)
	if len(loops) != 2 || loops[0].header.site.address != 2 || len(loops[0].own) != 4 ||
		loops[1].header.site.address != 5 || len(loops[1].own) != 2 {
		t.Errorf("got %+v", loops)
	}
}

func TestAFewUnmatchedInstructionsLeaveNoCeiling(t *testing.T) {
	code := []*instruction{
		{Class: instr.Class{DType: roofline.Int64, Ops: 1, Kind: record.Scalar}},
		{Class: instr.Class{DType: roofline.Int64, Ops: 1, Kind: record.Unmatched}},
	}
	code[0].Executed, code[1].Executed = 3, 1
	limits := tuning.Default().Code
	if all, scalar := tally(code, limits).Kind, tally(code[:1], limits).Kind; all != record.Unmatched || scalar != record.Scalar {
		t.Errorf("got %s and %s", all, scalar)
	}
}

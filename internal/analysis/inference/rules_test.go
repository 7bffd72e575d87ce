package inference

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

func nodeOf(call string) *record.Node {
	operator, rest, _ := strings.Cut(call, " ")
	inputs, outputs, _ := strings.Cut(strings.ReplaceAll(rest, "f[", "float["), "->")
	return &record.Node{Operator: operator, Inputs: record.Tensors(strings.TrimSpace(inputs)), Outputs: record.Tensors(strings.TrimSpace(outputs))}
}

func TestRulesGiveOperationsAndBytes(t *testing.T) {
	const mnk = 2 * 3 * 5 * 7
	for call, want := range map[string][2]float64{
		"MatMul f[3,7] f[7,5] -> f[3,5]":              {mnk, 4 * (21 + 35 + 15)},
		"MatMul f[3,7] -> f[3,5]":                     {mnk, 4 * (21 + 35 + 15)}, // its weight was packed
		"MatMul f[3,7] f[7] -> f[3]":                  {2 * 21, 4 * (21 + 7 + 3)},
		"MatMul f[7] f[2,7,5] -> f[2,5]":              {2 * 70, 4 * (7 + 70 + 10)},
		"Gemm f[7,3] f[5] -> f[3,5]":                  {mnk, 4 * (21 + 5 + 35 + 15)},
		"Gemm f[3,7] f[3,5] -> f[3,5]":                {mnk, 4 * (21 + 15 + 35 + 15)},
		"FusedMatMul f[2,7,3] f[2,5,7] -> f[2,3,5]":   {2 * mnk, 8 * (21 + 35 + 15)},
		"FusedMatMul f[1,3,7] f[7,7,5] -> f[7,3,5]":   {7 * mnk, 4 * (21 + 245 + 105)},
		"FusedMatMul f[3,2,7] f[2,7,5] -> f[2,3,5]":   {2 * mnk, 8 * (21 + 35 + 15)},
		"DynamicQuantizeMatMul f[3,7] f[] -> f[3,5]":  {mnk, 4*(21+1+15) + 35},
		"MatMulNBits f[1,64] f[8,2] -> f[1,8]":        {1024, 4*(64+16+8) + 256},
		"MatMulNBits f[1,64] uint8[8,2,16] -> f[1,8]": {1024, 4*(64+8) + 256},

		"Conv f[1,4,8,8] f[6,4,3,3] -> f[1,6,8,8]":                   {2 * 384 * 36, 4 * (256 + 216 + 384)},
		"Conv f[1,4,8,8] f[4,1,3,3] f[1,4,8,8] -> f[1,4,8,8]":        {2 * 256 * 9, 4 * (3*256 + 36)},
		"Conv f[1,4,8,8] f[6,4,1,1] -> f[1,6,4,4]":                   {2 * 96 * 4, 4 * (64 + 24 + 96)},
		"QLinearConv uint8[1,8,8,4] int8[6,4,1,1] -> uint8[1,4,4,6]": {2 * 96 * 4, 64 + 24 + 96},
		"ConvTranspose f[1,4,8] f[4,6,2] -> f[1,6,16]":               {2 * 32 * 12, 4 * (32 + 48 + 96)},

		"MultiHeadAttention f[1,3,8] f[1,5,8] f[1,5,8] -> f[1,3,8]":       {4 * 24 * 5, 4 * (24 + 80 + 24)},
		"Attention f[1,3,8] f[24] -> f[1,3,8]":                            {4*24*3 + 2*24*24, 4 * (24 + 24 + 192 + 24)},
		"GroupQueryAttention f[1,1,8] f[1,1,9,4] -> f[1,1,8] f[1,1,10,4]": {4 * 8 * 10, 4 * (8 + 36 + 8 + 40)},
		"LSTM f[5,1,3] -> f[5,2,1,4]":                                     {2 * 5 * 2 * 16 * 7, 4 * (15 + 40 + 2*16*7)},

		"Add f[8] f[4,8] -> f[4,8]":                      {32, 4 * (8 + 64)},
		"ReduceMean f[4,8] -> f[4,1]":                    {32, 4 * 36},
		"Softmax f[4,8] -> f[4,8]":                       {160, 256},
		"Gather f[1000,8] int64[2] -> f[2,8]":            {0, 64 + 16 + 64},
		"Reshape f[4,8] int64[1] -> f[32]":               {0, 0},
		"MatMul f[0,7] f[7,5] -> f[0,5]":                 {0, 0},
		"ScatterND f[99,8] int64[1,1] f[1,8] -> f[99,8]": {0, 64},
	} {
		n := nodeOf(call)
		if work, gap := workOf(n, rules()[n.Operator]); gap != "" || [2]float64{work.Ops, work.Bytes()} != want {
			t.Errorf("%s: %g operations and %g bytes, with gap %q; want %v", call, work.Ops, work.Bytes(), gap, want)
		}
	}
}

func TestWhatShapesCannotTellIsAGap(t *testing.T) {
	for call, want := range map[string]Gap{
		"NonMaxSuppression f[1,9,4] -> int64[2,3]": NoRule,
		"MatMul ->":                  NoShapes,
		"Add string[2] -> string[2]": OddShapes,
		"Add f[-1] -> f[2]":          OddShapes,
		"QLinearConv uint8[1,8,8,4] f[] -> uint8[1,4,4,6]":                 PackedKernel,
		"Einsum f[2,2] f[2,2] -> f[2,2]":                                   NoEquation,
		"GroupQueryAttention f[1,1,8] f[1,1,99,4] -> f[1,1,8] f[1,1,99,4]": SharedCache,
	} {
		n := nodeOf(call)
		if work, gap := workOf(n, rules()[n.Operator]); gap != want || work.Ops != 0 {
			t.Errorf("%s: %+v with gap %q, want %q", call, work, gap, want)
		}
	}
}

func TestPaddingMayBeSkipped(t *testing.T) {
	for call, want := range map[string]float64{
		"Conv f[1,1,7,7] f[1,1,3,3] -> f[1,1,7,7]": 1 - 19.0*19/21/21,
		"Conv f[1,1,7,7] f[1,1,3,3] -> f[1,1,5,5]": 0,
		"Conv f[1,1,14] f[1,1,3] -> f[1,1,7]":      1.0 / 21,
		"Conv f[1,1,1,1] f[1,1,3,3] -> f[1,1,1,1]": 8.0 / 9,
	} {
		if work, _ := workOf(nodeOf(call), convolution); math.Abs(work.Skippable-want) > 1e-12 {
			t.Errorf("%s: %g may be skipped, want %g", call, work.Skippable, want)
		}
	}
}

func TestNoShapesBreakARule(t *testing.T) {
	all := rules()
	operators := slices.Sorted(maps.Keys(all))
	particular := strings.Fields("MatMul FusedMatMul QGemm MatMulNBits Conv ConvTranspose Attention GroupQueryAttention LSTM")
	tensors := rapid.StringMatching(`((float|uint8)\[([0-4](,[0-4]){0,4})?\] ){1,3}`)
	testenv.Check(t, func(t *rapid.T) {
		inputs, outputs := record.Tensors(tensors.Draw(t, "inputs")), record.Tensors(tensors.Draw(t, "outputs"))
		for _, operator := range append(particular, rapid.SampledFrom(operators).Draw(t, "operator")) {
			work, _ := workOf(&record.Node{Inputs: inputs, Outputs: outputs}, all[operator])
			if !(work.Ops >= 0 && work.Bytes() >= 0 && work.Skippable >= 0 && work.Skippable < 1) {
				t.Fatalf("%s: %+v", operator, work)
			}
		}
	})
}

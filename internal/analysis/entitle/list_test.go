package entitle

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const anyDevice = `"compute": {"ops_per_s": 1e14}, "link": {"bytes_per_s": 1e12}`

func solveList(text string, sweeps ...Sweep) (*ListResult, error) {
	var spec Spec
	if err := spec.Read("spec", strings.NewReader(text)); err != nil {
		return nil, err
	}
	spec.Sweeps = sweeps
	return spec.SolveList()
}

func listOf(operations string) string {
	return `{"sizes": {"b": 2, "i": 3, "j": 5, "k": 7, "l": 11, "width": "j*k"}, "ops": [` + operations + `], ` + anyDevice + `}`
}

func isNear(got, want float64) bool { return math.Abs(got-want) <= 1e-9*want }

func TestFusionSavesATensorAndALaunch(t *testing.T) {
	r, err := solveList(`{"sizes": {"b": 1, "s": 128, "d": 768, "f": 3072}, "launch_s": 5e-6, "ops": [
		{"name": "up", "einsum": "bsd,df->bsf", "dtypes": ["bfloat16", "int4", "bfloat16"], "repeat": 12},
		{"name": "act", "kind": "elementwise", "shape": "bsf", "ops_per_element": 8, "dtypes": ["bfloat16", "bfloat16"], "fused": true, "repeat": 12}],` +
		anyDevice + `}`)
	if err != nil {
		t.Fatal(err)
	}
	p := r.Passes[0]
	up, act := p.Steps[0], p.Steps[1]
	const upOps, actBytes = 12 * 2 * 128 * 768 * 3072, 12 * 128 * 3072 * 2
	if up.Ops != upOps || up.Bytes != 12*(128*768*2+768*3072/2) || up.Bound() != placement.ComputeBound || up.Once.DType != roofline.BFloat16 {
		t.Errorf("up is %+v", up)
	}
	if act.Ops != 12*8*128*3072 || act.Bytes != actBytes || act.Bound() != placement.MemoryBound || act.LaunchSeconds != 0 {
		t.Errorf("act is %+v", act)
	}
	if want := upOps/1e14 + act.Ops/1e14 + 12*5e-6; !isNear(p.OverlappedSeconds(), want) {
		t.Errorf("overlapped, it takes %g, want %g", p.OverlappedSeconds(), want)
	}
	if want := upOps/1e14 + 12*5e-6 + actBytes/1e12; !isNear(p.MinSeconds, want) {
		t.Errorf("the total is %g, want %g", p.MinSeconds, want)
	}
}

func TestWorkFollowsFromShapes(t *testing.T) {
	const image = `"shape": "b 6 9 9", `
	for keys, want := range map[string][2]float64{ // operations and bytes
		`"einsum": "bij,bjk->bik"`:                                       {2 * 2 * 3 * 5 * 7, 30 + 70 + 42},
		`"einsum": "ij,jk"`:                                              {2 * 3 * 5 * 7, 15 + 35 + 21},
		`"einsum": "i width, width l -> i l"`:                            {2 * 3 * 35 * 11, 105 + 385 + 33},
		`"einsum": "i,j->ij"`:                                            {15, 3 + 5 + 15},
		`"einsum": "ij->ji"`:                                             {0, 30},
		`"einsum": "ij->i"`:                                              {15, 18},
		`"einsum": "ii->"`:                                               {3, 4},
		`"einsum": "ij,jk,kl->il"`:                                       {2*3*5*7 + 2*3*7*11, 15 + 35 + 77 + 33},
		`"einsum": "lk,kj,j->l"`:                                         {2*7*5 + 2*11*7, 77 + 35 + 5 + 11},
		`"einsum": "ij,jk", "ops_share": 0.5`:                            {3 * 5 * 7, 71},
		`"kind": "softmax", "shape": "ij"`:                               {5 * 15, 30},
		`"kind": "rmsnorm", "shape": [3, "j"]`:                           {4 * 15, 30},
		`"kind": "softmax", "shape": "width//k"`:                         {5 * 5, 10},
		`"kind": "layernorm", "shape": "ij", "dtypes": "int8 fp32 int8"`: {7 * 15, 30 + 20},
		`"kind": "reduction", "shape": "ijk"`:                            {105, 105 + 15},

		`"kind": "reduction", "shape": "ijk", "over": "ik"`:                             {105, 105 + 5},
		`"kind": "conv", ` + image + `"filters": 4, "kernel": 3`:                        {2 * 2 * 4 * 49 * 54, 972 + 216 + 392},
		`"kind": "conv", ` + image + `"filters": 4, "kernel": 3, "dilation": 2`:         {2 * 2 * 4 * 25 * 54, 972 + 216 + 200},
		`"kind": "conv", ` + image + `"filters": 4, "kernel": 1, "stride": 2`:           {2 * 2 * 4 * 25 * 6, 300 + 24 + 200},
		`"kind": "conv", ` + image + `"filters": 6, "kernel": [1, 3], "groups": 6`:      {2 * 2 * 6 * 63 * 3, 972 + 18 + 756},
		`"kind": "conv", ` + image + `"filters": 1, "kernel": 4, "padding": "same"`:     {2 * 2 * 81 * 96, 972 + 96 + 162},
		`"kind": "pooling", ` + image + `"kernel": 3, "stride": 2, "padding": [1, "1"]`: {300 * 9, 972 + 300},
	} {
		r, err := solveList(listOf(`{"dtypes": ["int8"], ` + keys + `}`))
		if err != nil {
			t.Errorf("%s: %v", keys, err)
		} else if got := [2]float64{r.Passes[0].Ops, r.Passes[0].Bytes}; got != want {
			t.Errorf("%s: got %v, want %v", keys, got, want)
		}
	}
}

func TestPaddingTakesNoTime(t *testing.T) {
	for keys, want := range map[string]float64{`"padding": "same"`: 2.0 / 21, `"padding": 0`: 0, `"padding": 9, "dilation": 9`: 2.0 / 3} {
		r, err := solveList(listOf(`{"dtypes": "int8", "kind": "conv", "shape": "b i k", "filters": 1, "kernel": 3, ` + keys + `}`))
		if err != nil || math.Abs(r.Passes[0].Steps[0].Once.Skippable-want) > 1e-12 {
			t.Errorf("%s: got %+v, %v; want %g skipped", keys, r, err, want)
		}
	}
}

func TestAnEinsumsWorkDoesNotDependOnTheOrderOfItsInputs(t *testing.T) {
	testenv.FewChecks(t)
	testenv.Check(t, func(t *rapid.T) {
		terms := rapid.SliceOfN(rapid.StringMatching(`b?i?j?k?l?`), 2, 5).Draw(t, "terms")
		var counts []float64
		for _, order := range [][]string{terms, rapid.Permutation(terms).Draw(t, "order")} {
			r, err := solveList(listOf(fmt.Sprintf(`{"dtypes": ["int8"], "einsum": %q}`, strings.Join(order, ","))))
			if err != nil {
				t.Fatal(err)
			}
			counts = append(counts, r.Passes[0].Ops)
		}
		if naive := float64(len(terms)) * 2 * 3 * 5 * 7 * 11; counts[0] != counts[1] || counts[0] > naive {
			t.Fatalf("%v have %v operations", terms, counts)
		}
	})
}

func TestAWrongListNamesTheOperationAndTheSize(t *testing.T) {
	const good, second = `{"name": "one", "einsum": "ij,jk", "dtypes": ["int8"]}, `, `{"name": "two", "dtypes": ["int8"], `
	for keys, want := range map[string]string{
		`"einsum": "iz,zk->ik"`:                                            `size "z" is not in sizes`,
		`"einsum": "ij,jk->il"`:                                            `size "l" is in the output`,
		`"einsum": "ij->ii"`:                                               `size "i" is in the output of its einsum twice`,
		`"einsum": "ij,jj->ij"`:                                            `size "j" is twice in one input`,
		`"kind": "softmax", "shape": "b ijq"`:                              `size "ijq" is not in sizes`,
		`"kind": "softmax", "shape": "j/*k*/"`:                             `is not a number`,
		`"kind": "softmax", "shape": "j", "dtypes": ["fp8", "fp8", "fp8"]`: `needs 2`,
		`"einsum": "li,ik", "weights": true, "fused": true`:                `no input has the size`,
		`"einsum": "...j,jk"`:                                              `every dimension needs a size`,
		`"einsum": "ij,jk", "dtypes": ["int8", "int8"]`:                    `needs 3`,
		`"einsum": "ij,jk", "dtypes": ["int3"]`:                            `"int3" is unknown`,
		`"einsum": "ij,jk", "repeat": 1.5`:                                 `repeat: 1.5 is not a whole number`,
		`"einsum": "ij,jk", "repeats": 2`:                                  `unknown field "repeats"`,
		`"einsum": "ij,jk", "kernel": 2`:                                   `"kernel" does not go with`,
		`"kind": "softmax", "shape": "j/b"`:                                `j/b is 2.5`,
		`"kind": "softmax", "shape": "ij", "fused": true`:                  `21 elements, against 15`,
		`"kind": "softmax", "shape": "ik", "fused": true, "repeat": 2`:     `its repeat is 2`,
		`"kind": "reduction", "shape": "ij", "over": "k"`:                  `size "k"`,
		`"kind": "conv", "shape": "bij", "filters": 2, "kernel": "k"`:      `size "j" (5)`,
		`"kind": "conv", "shape": "bij", "filters": 2, "kernel": [1, 1]`:   `kernel: it has 2 sizes`,
		`"kind": "fft", "shape": "i"`:                                      `kind "fft" is unknown`,
		`"kind": "softmax", "shape": "1e12 1e12 1e12"`:                     `limit of 1e30`,
	} {
		if _, err := solveList(listOf(good + second + keys + `}`)); err == nil || !strings.Contains(err.Error(), `operation "two": `) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
	for sizes, want := range map[string]string{`"n": "n+1"`: "defined by itself", `"n": 0`: `size "n"`, `"n": -2`: `size "n"`, `"n": 1, "unused": 0.5`: `size "unused"`} {
		if _, err := solveList(`{"sizes": {` + sizes + `}, "ops": [{"einsum": "n", "dtypes": ["int8"]}], ` + anyDevice + `}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sizes, err, want)
		}
	}
}

func TestASweepFindsTheLeastSizeOfTheNewBound(t *testing.T) {
	spec := `{"sizes": {"d": 4096}, "ops": [{"einsum": "bd,d f->bf", "dtypes": ["bfloat16"]}], ` + anyDevice + `}`
	r, err := solveList(spec, Sweep{"b", []float64{512, 1, 8}}, Sweep{"f", []float64{4096}})
	// 2bd² ÷ 1e14 passes 2(d² + 2bd) ÷ 1e12 at b = 100d ÷ (d − 200).
	want := Size{"b", math.Ceil(100 * 4096.0 / (4096 - 200))}
	if err != nil || len(r.Passes) != 3 || len(r.Changes) != 1 || r.Changes[0].Size != want || r.Changes[0].To != placement.ComputeBound {
		t.Errorf("got %+v, %v; want a change at %v", r, err, want)
	}
	spec = `{"sizes": {"b": "n/64", "d": 4096, "f": "d"}, "ops": [{"einsum": "bd,df->bf", "dtypes": ["bfloat16"]}], ` + anyDevice + `}`
	if r, err := solveList(spec, Sweep{"n", []float64{64, 64000}}); err != nil || len(r.Changes) != 1 || r.Changes[0].Size.Value != 64*want.Value {
		t.Errorf("among the multiples of 64, got %+v, %v", r, err)
	}
	if _, err := solveList(listOf(`{"einsum": "i", "dtypes": ["int8"]}`), Sweep{"z", []float64{1}}); err == nil {
		t.Error("a size that nothing has was swept")
	}
}

func TestEachDTypeHasItsPeak(t *testing.T) {
	const device = `"compute": {"ops_per_s_by_dtype": {"bf16": 100, "fp8": 200}, "vector_ops_per_s": 10}, "link": {"bytes_per_s": 1e12}, "count": 2}`
	for keys, want := range map[string]string{
		`"einsum": "n,n", "dtypes": ["fp8"]`:                            "400",
		`"einsum": "n,n", "dtypes": ["bfloat16", "int4/32", "float32"]`: "200",
		`"einsum": "n,n", "dtypes": ["bf16"], "compute_dtype": "fp8"`:   "400",
		`"kind": "softmax", "shape": "n", "dtypes": ["float32"]`:        "20",
		`"einsum": "n,n", "dtypes": ["float32"]`:                        "it computes in float32, and no peak",
	} {
		r, err := solveList(`{"sizes": {"n": 8}, "ops": [{` + keys + `}], ` + device)
		if got := fmt.Sprint(err); err == nil && fmt.Sprint(r.Passes[0].Steps[0].Peak.Rate) != want || err != nil && !strings.Contains(got, want) {
			t.Errorf("%s: got %v, %v; want %s", keys, r, err, want)
		}
	}
}

func TestWeightsShareTheCaches(t *testing.T) {
	host := synthetic.Analyse(t, synthetic.Text(t, synthetic.Server(4), measure.Options{}, 1)).Profile
	for keys, want := range map[string]string{`"repeat": 1000`: "L2", `"weights": true`: "L2", `"weights": true, "repeat": 1000`: "RAM"} {
		spec := specOf(t, `"sizes": {"d": 256, "f": 256}, "ops": [{"einsum": "d,df", "dtypes": ["float32"], `+keys+`}], "launch_s": 1, `+anyDevice)
		spec.ForgetDevice()
		if err := spec.UseProfile(host, roofline.Single); err != nil {
			t.Fatal(err)
		}
		r, err := spec.SolveList()
		if err != nil || r.Passes[0].Steps[0].Tightest().Link != want || r.Passes[0].LaunchSeconds != 0 || r.Passes[0].Steps[0].Tiles == nil {
			t.Errorf("%s: got %+v, %v; want %s", keys, r, err, want)
		}
	}
}

// The counts are those of PyTorch's FlopCounterMode for ResNet-18, and for BERT base without its pooler.
func TestExamplesHaveTheirModelsOperations(t *testing.T) {
	for name, want := range map[string]float64{"convnet": 3628146688, "encoder": 22347251712, "prefill": 0, "decode": 0} {
		text, err := os.ReadFile("../../../examples/models/" + name + ".json")
		if err != nil {
			t.Fatal(err)
		}
		r, err := solveList(string(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		contracted := 0.0
		for _, step := range slices.DeleteFunc(r.Passes[0].Steps, func(s *Step) bool { return !s.Once.Contracts }) {
			contracted += step.Ops
		}
		if want > 0 && contracted != want {
			t.Errorf("%s has %.0f operations in matmuls and convolutions, want %.0f", name, contracted, want)
		}
	}
}

func FuzzList(f *testing.F) {
	f.Add(listOf(`{"einsum": "ij,jk", "dtypes": ["q4_0"]}, {"kind": "reduction", "shape": "ik", "over": "k", "fused": true, "dtypes": ["fp8"]}`))
	f.Add(listOf(`{"kind": "conv", "shape": "b 6 (width+1)/b", "filters": 4, "kernel": 3, "padding": "same", "dtypes": ["int8"]}`))
	f.Fuzz(func(t *testing.T, text string) {
		r, err := solveList(text, Sweep{"b", []float64{1, 64}})
		if err == nil && !(r.Passes[0].MinSeconds >= 0 && r.Passes[0].MinSeconds < math.Inf(1)) {
			t.Errorf("the least time is %g", r.Passes[0].MinSeconds)
		}
	})
}

package inference_test

import (
	"io"
	"math"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/inference"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/orttrace"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func host(t *testing.T) *profile.Profile {
	return synthetic.Analyse(t, synthetic.Text(t, synthetic.Server(4), measure.Options{}, 1)).Profile
}

func TestRealTracesHaveTheOperationsThatPyTorchCounts(t *testing.T) {
	// The counts leave out BERT's pooler and Llama's rotary table, which the export drops or folds.
	for name, want := range map[string]float64{"resnet50": 8178368512, "bert": 22347251712, "llama": 20199768064} {
		var trace *record.Trace
		err := input.Open("testdata/"+name+".json.gz", nil, func(name string, r io.Reader) error {
			text, err := input.Decode(r)
			if err == nil {
				trace, err = orttrace.Read(name, text)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		m := inference.Place(host(t), trace)
		contractions, _ := m.SumWhere(func(n *inference.Node) bool { return n.Contracts })
		if math.Abs(contractions.Ops/want-1) > 1e-6 || m.Total.Ops > 1.01*want || m.Total.Roofed != m.Total.Nanos {
			t.Errorf("%s: %.0f in contractions, want %.0f; in all %+v", name, contractions.Ops, want, m.Total)
		}
	}
}

func TestNodesAreRankedAndSummedByTheirTimeInARun(t *testing.T) {
	const cpu = "CPUExecutionProvider"
	matmul := func(name, provider string, samples ...float64) *record.Node {
		return &record.Node{Name: name, Operator: "MatMul", Provider: provider, Inputs: "float[64,64]", Outputs: "float[64,64]", Samples: samples}
	}
	trace := &record.Trace{RunNanos: []float64{1, 1}, Threads: 2, Nodes: []*record.Node{
		matmul("once", cpu, 3e5, 3e5), matmul("twice", cpu, 2e5, 2e5, 2e5, 2e5), matmul("gpu", "CUDAExecutionProvider", 9e5, 9e5),
		{Name: "odd", Operator: "DFT", Provider: cpu, Inputs: "float[8]", Outputs: "float[8]", Samples: []float64{5e5, 5e5}},
	}}
	p := host(t)
	m := inference.Place(p, trace)
	least := 2 * 64 * 64 * 64 / p.AtBest().Rate(record.PeakOf(roofline.Float32, ""), 2)
	for i, want := range []string{"twice", "once", "gpu", "odd"} {
		if n := m.Nodes[i]; n.Name != want || (n.Limits != nil) != (i < 2) || i < 2 && math.Abs(n.Least()/least-1) > 1e-9 {
			t.Errorf("node %d is %+v, want %s", i, n, want)
		}
	}
	if total := m.Total; total.Nanos != 21e5 || total.Ruled != 16e5 || total.Roofed != 7e5 || m.Operators[1].Nanos != 5e5 || m.Slowest().First.Name != "gpu" {
		t.Errorf("the total is %+v", total)
	}
}

func TestWeightsComeFromRAMUnlessALoopKeepsThem(t *testing.T) {
	vector := func(name string, columns record.Tensors, calls int) *record.Node {
		return &record.Node{
			Name: name, Operator: "MatMul", Provider: "CPUExecutionProvider",
			Inputs: "float[1,256]", Outputs: "float[1," + columns + "]", Samples: make([]float64, calls),
		}
	}
	trace := &record.Trace{RunNanos: []float64{1}, Nodes: []*record.Node{vector("huge", "262144", 1), vector("small", "256", 1), vector("looped", "256", 5000)}}
	want := map[string]roofline.Level{"huge": roofline.RAM, "small": roofline.RAM, "looped": roofline.L2}
	for _, n := range inference.Place(host(t), trace).Nodes {
		if n.Level() != want[n.Name] {
			t.Errorf("%s is fed by %s, want %s", n.Name, n.Level(), want[n.Name])
		}
	}
}

func TestANodeIsRankedWithAllItsShapes(t *testing.T) {
	trace := &record.Trace{RunNanos: make([]float64, 3), Nodes: []*record.Node{
		{Name: "steady", Operator: "Add", Provider: "CPUExecutionProvider", Inputs: "float[1]", Outputs: "float[1]", Samples: []float64{2e3, 2e3, 2e3}},
	}}
	for _, shape := range []record.Tensors{"float[1]", "float[2]", "float[3]"} {
		trace.Nodes = append(trace.Nodes,
			&record.Node{Name: "growing", Operator: "Add", Provider: "CPUExecutionProvider", Inputs: shape, Outputs: shape, Samples: []float64{3e3}})
	}
	m := inference.Place(host(t), trace)
	if first := m.Named[0]; first != m.Slowest() || first.Shapes != 3 || first.Nanos != 3e3 || m.Nodes[3].Name != "steady" || m.Total.Nodes != 2 {
		t.Errorf("the first is %+v, of %+v", first, m.Total)
	}
}

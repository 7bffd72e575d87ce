package orttrace

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

func node(name, operator string, start, duration, rows int) string {
	return fmt.Sprintf(`{"cat" : "Node","pid" :1,"tid" :1,"dur" :%d,"ts" :%d,"ph" : "X","name" :"%s_kernel_time","args" : {"thread_scheduling_stats" : "",`+
		`"output_type_shape" : [{"float":[%d,8]}],"parameter_size" : "32","node_index" : "1","input_type_shape" : [{"float":[%[4]d,8]},{"float":[]}],`+
		`"provider" : "CPUExecutionProvider","op_name" : "%s"}}`, duration, start, name, rows, operator)
}

func run(start, duration int) string {
	return fmt.Sprintf(`{"cat" : "Session","tid" :1,"dur" :%d,"ts" :%d,"name" :"model_run","args" : {}}`, duration, start)
}

func list(events ...string) string { return "[\n" + strings.Join(events, ",\n") + "\n]\n" }

func describe(t *record.Trace) string {
	text := fmt.Sprintf("runs %v, cold %d, outside %d, threads %d", t.RunNanos, t.ColdNodes, t.OutsideRuns, t.Threads)
	for _, n := range t.Nodes {
		text += fmt.Sprintf("; %s %s %v", n.Name, n.Outputs, n.Samples)
	}
	return text
}

func TestCallsGoToTheirNodesAndRuns(t *testing.T) {
	usual := []string{
		node("a", "Add", 0, 90, 1), run(0, 100), `{"cat": "Node", "name": "a_fence_before", "dur": 0, "ts": 100}`,
		node("a", "Add", 101, 3, 1), run(100, 10), node("a", "Add", 201, 4, 1), run(200, 10),
	}
	const want = "runs [10000 10000], cold 0, outside 0, threads 1; a float[1,8] [3000 4000]"
	reversed := slices.Clone(usual)
	slices.Reverse(reversed)
	pool := `{"main_thread": {"core": 0}, "sub_threads": {"0": {"num_run": 0}, "0": {"num_run": 0}}}`
	for name, c := range map[string][2]string{
		"the cold run is left out": {list(usual...), want},
		"in any order":             {list(reversed...), want},
		"as a viewer saves it":     {`{"unit": "ms", "traceEvents": ` + list(usual...) + `, "more": [1]}`, want},
		"with a pool":              {strings.ReplaceAll(list(usual...), `stats" : ""`, `stats" : `+pool), "threads 3"},
		"without a word of pools":  {strings.ReplaceAll(list(usual...), `"thread_scheduling_stats" : "",`, ""), "threads 0"},
		"without runs":             {list(usual[0], usual[3], usual[5]), "a float[1,8] [3000 4000]"},
		"with only one":            {list(usual[:2]...), "a float[1,8] [90000]"},
		"with an unfinished one":   {list(usual[:6]...), "outside 1, threads 1; a float[1,8] [3000]"},
		"shapes stay apart": {
			list(node("a", "Add", 0, 9, 64), run(0, 10), node("a", "Add", 10, 1, 1), run(10, 10), node("a", "Add", 20, 2, 2), run(20, 10)),
			"cold 1, outside 0, threads 1; a float[1,8] [1000]; a float[2,8] [2000]",
		},
		"a loop has only its own time": {
			list(node("in", "Add", 2, 10, 1), node("in", "Add", 13, 20, 1), node("loop", "Loop", 1, 35, 1), node("after", "Add", 36, 5, 1), run(0, 50)),
			"in float[1,8] [10000 20000]; loop float[1,8] [5000]; after float[1,8] [5000]",
		},
	} {
		trace, err := Read("", strings.NewReader(c[0]))
		if err != nil || !MayStart([]byte(c[0])) || !strings.Contains(describe(trace), c[1]) || trace.Overlaps {
			t.Errorf("%s: got %+v, %v; want %s", name, trace, err, c[1])
		}
	}
	atOnce := list(node("a", "Add", 0, 50, 1), strings.Replace(node("b", "Add", 10, 50, 1), `"tid" :1`, `"tid" :2`, 1), run(0, 100))
	if trace, err := Read("", strings.NewReader(atOnce)); err != nil || !trace.Overlaps {
		t.Errorf("nodes that ran at once gave %+v, %v", trace, err)
	}
}

func TestABadTraceIsRefusedWithItsCause(t *testing.T) {
	good := list(node("a", "Add", 0, 9, 1), run(0, 10))
	for text, want := range map[string]string{
		good[:len(good)-20]: "cut off at event 2",
		good + good:         "more after its end",
		`[]`:                "no timed node",
		`[{"cat": "cpu_op", "name": "aten::mm"}]`:  "no timed node",
		strings.Replace(good, ":9", ":-9", 1):      "the dur of",
		strings.Replace(good, "[1,8]", `"x"`, 1):   "is not a list such as",
		`[{"name": "` + strings.Repeat("x", 5<<20): "limit of 4 MiB",
	} {
		if _, err := Read("", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(list(node("in", "Add", 2, 10, 1), node("loop", "Loop", 1, 35, 1), run(0, 50), node("in", "Add", 52, 1, 2), run(50, 50))))
	f.Fuzz(func(t *testing.T, text []byte) {
		if trace, err := Read("", bytes.NewReader(text)); err == nil && trace.Check() != nil {
			t.Errorf("%+v was read", trace)
		}
	})
}

// BenchmarkRead takes 200 MB. In a decoder's trace, some nodes have another shape in each run.
func BenchmarkRead(b *testing.B) {
	const nodes = 400
	for _, growing := range []int{0, nodes / 4} {
		var events []string
		for size, round := 0, 0; size < 200e6; round++ {
			for i := range nodes {
				rows := 1
				if i < growing {
					rows += round
				}
				events = append(events, node(fmt.Sprint("/model/layers/attention/query/MatMul_", i), "MatMul", 100*(round*nodes+i), 90, rows))
				size += len(events[len(events)-1])
			}
			events = append(events, run(100*round*nodes, 100*nodes))
		}
		text := list(events...)
		b.Run(fmt.Sprint("growing=", growing), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Read("", strings.NewReader(text)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

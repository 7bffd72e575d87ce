package survey

import (
	"strings"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func mustExplain(t *testing.T, w *evidence.Workload) Result {
	w.Name, w.Arch, w.Program.Objects = "A", "amd64", []evidence.Object{{Name: "m"}}
	w.Timing.Results = []string{"BenchmarkA 1 70 ns/op 3 allocs/op 5 hits/op 1 float64-ops/op"}
	result, err := Explain(&evidence.File{Workloads: []*evidence.Workload{w}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// The counts below are for 10 iterations of two instructions: a 256-bit FMA that loads, and a store.
func TestCountsBecomeMetrics(t *testing.T) {
	result := mustExplain(t, &evidence.Workload{
		Program: evidence.Program{Frames: []evidence.Frame{{Function: "m.f"}}, Places: []evidence.Place{
			{Address: 16, Frames: []evidence.FrameID{0}, Code: evidence.Code("\xc4\xe2\xed\xb8\x00")},
			{Address: 21, Frames: []evidence.FrameID{0}, Code: evidence.Code("\xc5\xfd\x11\x00")},
		}},
		Counts: &evidence.Counts{
			Iterations: 10,
			Caches:     []evidence.Cache{{Line: 64, Behind: roofline.L2}, {Line: 64, Behind: roofline.RAM}},
			Instructions: []evidence.Instruction{
				{At: 0, Executed: 1000, Reads: 1000, Misses: []evidence.Misses{{Reads: 500}, {Reads: 30}}},
				{At: 1, Executed: 500, Writes: 500, Misses: []evidence.Misses{{WriteBacks: 250}, {WriteBacks: 10}}},
			},
		},
	})
	const want = "BenchmarkA\t1\t70 ns/op\t3 allocs/op\t5 hits/op\t800 float64-ops/op\t4800 core-B/op\t4800 L2-B/op\t256 RAM-B/op" +
		"\t150 instructions/op\t1 threads\n"
	if !strings.Contains(string(result.Text), want) || result.Reports[0].Written[roofline.RAM] != 64 {
		t.Errorf("got %s", result.Text)
	}
}

func TestThreadsGoByGoroutinesAndNotByCPUTime(t *testing.T) {
	const inTesting, inServer, atWork = 0, 1, 2
	var program evidence.Program
	for i, function := range []string{inTesting: "testing.(*B).run", inServer: "m.idleServer", atWork: "m.work"} {
		program.Frames = append(program.Frames, evidence.Frame{Function: function})
		program.Places = append(program.Places, evidence.Place{Frames: []evidence.FrameID{evidence.FrameID(i)}})
	}
	goroutine := func(id int, state string, at evidence.PlaceID) evidence.Goroutine {
		return evidence.Goroutine{ID: id, State: state, Stack: evidence.Stack{at}}
	}
	for _, starved := range []time.Duration{time.Second, time.Millisecond} {
		p := &evidence.Sampled{Wall: time.Second, User: starved, Procs: 8, Samples: []evidence.Sample{{Stack: evidence.Stack{atWork}, Count: 9}}}
		for range 5 {
			p.Dumps = append(p.Dumps, []evidence.Goroutine{
				goroutine(1, "chan receive", inTesting), goroutine(2, "IO wait", inServer),
				goroutine(3, "runnable", atWork), goroutine(4, "runnable", atWork), goroutine(5, "runnable", atWork),
			})
		}
		// Any wait would be a second cause.
		r := mustExplain(t, &evidence.Workload{Program: program, Profile: p}).Reports[0]
		if r.Threads != 3 || len(r.Causes) != 1 || r.Causes[0].Cause != record.Unexplained {
			t.Errorf("got %d threads and %+v", r.Threads, r.Causes)
		}
	}
}

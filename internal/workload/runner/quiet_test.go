package runner

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

const testWidth = 4

// chunkOf is one iteration at 1 GHz. A neighbour halves the core's width and speed.
func chunkOf(cycles float64, collecting, hasNeighbour bool) hook.Chunk {
	probe := quiet.Probe{GHzBefore: 1, GHzAfter: 1, AddsPerNanosecond: testWidth}
	if hasNeighbour {
		probe.AddsPerNanosecond, cycles = testWidth/2, 2*cycles
	}
	return hook.Chunk{Chunk: quiet.Chunk{Before: probe, After: probe, Work: 1, Nanoseconds: cycles}, Collecting: collecting}
}

func TestTheQuietFigureHoldsTheCollectorsShare(t *testing.T) {
	// Of every ten chunks, so many hold a collection and take four times as long.
	period := func(collecting int, hasNeighbour bool) []hook.Chunk {
		return slices.Concat(slices.Repeat([]hook.Chunk{chunkOf(100, false, hasNeighbour)}, 10-collecting),
			slices.Repeat([]hook.Chunk{chunkOf(400, true, hasNeighbour)}, collecting))
	}
	for _, collecting := range []int{0, 1, 7, 10} {
		for _, preempted := range []bool{false, true} {
			chunks := slices.Concat(period(collecting, false), slices.Repeat(period(collecting, true), 8), period(collecting, false))
			chunks[len(chunks)-1].Preempted = preempted
			s, want := sample{visit: &visit{chunks: [][]hook.Chunk{chunks}}}, 100+30*float64(collecting)
			if got := s.quietFigure(testWidth).cycles; math.Abs(got/want-1) > 0.02 {
				t.Errorf("with %d chunks in ten collecting, it is %.1f cycles, want %.0f", collecting, got, want)
			}
		}
	}
}

func TestChunksTellWhereTheCollectorWorked(t *testing.T) {
	t.Parallel()
	r := newRunner(t, Options{TestFlags: []string{"-benchtime=30ms"}, Dir: newModule(t, map[string]string{"m_test.go": `package m
import "testing"
var kept []byte
func BenchmarkPlain(b *testing.B) { for b.Loop() {} }
func BenchmarkAllocates(b *testing.B) { for b.Loop() { kept = make([]byte, 64<<10) } }
`})})
	r.Probes = true
	subjects, err := r.OpenAll(t.Context())
	if err == nil {
		err = r.Sample(t.Context(), subjects, Goal{Least: 3})
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, b := range subjects[0].Benchmarks {
		var chunks []hook.Chunk
		for _, p := range b.pairs {
			chunks = append(chunks, slices.Concat(p.samples[0].visit.chunks...)...)
		}
		if got := slices.ContainsFunc(chunks, func(c hook.Chunk) bool { return c.Collecting }); got != (i == 1) || len(chunks) == 0 {
			t.Errorf("%s: that any of its %d chunks held a collection is %t", b.Name, len(chunks), got)
		}
	}
}

func TestATimedSetUpIsAHundredthOfAChunk(t *testing.T) {
	run := hook.Step{Iterations: 1e6, Timed: time.Second, Wall: time.Second}
	for call, want := range map[float64]int{1000: 200, 1900: 200, 12_000: 1000, 1e6: 2500} {
		v := &visit{steps: []hook.Step{run}, length: time.Second}
		if first := v.chunkOrder(); first.Iterations != 1 {
			t.Fatalf("it begins with %+v", first)
		}
		v.addChunks(hook.Chunks{chunkOf(9*call, false, false), chunkOf(call, false, false)})
		if got := v.chunkOrder().Iterations; got != want || len(v.chunks) > 0 {
			t.Errorf("where a call of one iteration takes %v ns, a chunk has %d", call, got)
		}
	}
}

func TestTimeWithoutACPUIsNotOtherWork(t *testing.T) {
	for queued, want := range map[time.Duration]float64{600: 1, 5000: 1, 0: 0.4} {
		s := parseSample([]string{"10", "100", record.TimeUnit})
		s.visit = &visit{steps: []hook.Step{{Wall: 1000, CPU: 400}}, runQueued: queued}
		s.visit.chunks = [][]hook.Chunk{{
			{Chunk: quiet.Chunk{Work: 1, Nanoseconds: 40}, Wall: 40, CPU: 40},
			{Chunk: quiet.Chunk{Work: 1, Nanoseconds: 900}, Wall: 900, CPU: 40, Preempted: true},
			{Chunk: quiet.Chunk{Work: 1, Nanoseconds: 40}, Wall: 900, CPU: 45, Preempted: true}, // in a probe
		}}
		if got := s.chunksOverRun(); math.Abs(got-want) > 1e-9 {
			t.Errorf("after %v without a CPU, the chunks take %v times as long as the run", queued, got)
		}
	}
}

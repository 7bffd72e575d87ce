package causes_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	pt "github.com/ridgeline-go/ridgeline/internal/dev/pipelinetest"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

const second = 1e9

// stack takes the innermost function first. Those of package m are the user's, each on a line of its own.
func stack(functions ...string) (s causes.Stack) {
	for _, function := range functions {
		frame := evidence.Frame{Function: function, File: "lib.go", Line: 1}
		if strings.HasPrefix(function, "m.") {
			frame = evidence.Frame{Function: function, File: "/src/m.go", Line: len(function), Own: true}
		}
		s = append(s, &causes.Location{Frames: []evidence.Frame{frame}, Instruction: pipeline.Nowhere})
	}
	return s
}

func profiled(cpu float64, samples ...causes.Sample) *causes.Input {
	return &causes.Input{
		NativeRun: causes.NativeRun{Samples: samples, Threads: 1, Wall: second, CPU: cpu},
		Nanos:     1000,
		Cycles:    2000,
	}
}

// loop is a workload of one loop that was measured at that many cycles a trip.
func loop(cycles float64, body ...pipeline.Instruction) *causes.Input {
	in := profiled(second)
	for i, counted := range pt.Loop(body...) {
		at := &causes.Location{
			Instruction: i,
			Loop:        1,
			Frames:      []evidence.Frame{{Function: "m.f", File: "m.go", Line: 10 + i, Own: true}},
		}
		in.Code = append(in.Code, causes.Instruction{Instruction: counted, At: at})
	}
	in.Samples = []causes.Sample{{Stack: causes.Stack{in.Code[0].At}, Count: 500}}
	in.Core, in.Quiet, in.Cycles, in.Nanos = pt.Core(), true, cycles*pt.Trips, cycles*pt.Trips/2
	return in
}

func explain(in *causes.Input) *causes.Explanation { return causes.Explain(*in, tuning.Default()) }

func find(in *causes.Input, cause record.Cause) record.Finding {
	for _, f := range explain(in).Findings() {
		if f.Cause == cause {
			return f.Finding
		}
	}
	return record.Finding{}
}

func near(got, want float64) bool { return math.Abs(got-want) <= 0.03*max(1, want) }

func TestTheCollectorIsChargedToTheLineThatAllocates(t *testing.T) {
	in := profiled(
		1.25*second,
		causes.Sample{Stack: stack("m.work"), Count: 50},
		causes.Sample{
			Stack: stack("runtime.futex", "runtime.mallocgc", "runtime.newobject", "m.make", "m.work"),
			Count: 50,
		},
		causes.Sample{Stack: stack("runtime.scanobject", "runtime.gcBgMarkWorker"), Count: 25},
	)
	// The collector has a core of its own, so the gain is only that of the allocator.
	if f := find(in, record.Allocation); f.Share != 0.6 || f.Position != "m.go:6" || f.Within != "runtime.newobject" ||
		f.Likely != 2 {
		t.Errorf("got %+v", f)
	}
	if b := explain(in).Breakdowns()[causes.Region{Function: "m.work"}]; !near(b.Self, 0.4) ||
		!near(b.Cumulative, 1) {
		t.Errorf("got %+v", b)
	}
}

func TestPreemptionIsNoCause(t *testing.T) {
	in := profiled(second,
		causes.Sample{Stack: stack("m.work"), Count: 50},
		causes.Sample{Stack: stack("runtime.asyncPreempt", "m.work").Interrupted(), Count: 40},
		causes.Sample{Stack: stack("runtime.futex", "runtime.schedule", "runtime.gopreempt_m", "runtime.newstack", "m.work"), Count: 10},
		causes.Sample{Stack: stack("runtime.scanobject", "runtime.gcBgMarkWorker"), Count: 10},
		causes.Sample{Stack: stack("runtime.futex", "runtime.findRunnable"), Count: 15},
	)
	if f := find(in, record.Allocation); f.Share != 0.1 || find(in, record.Contention).Share != 0 {
		t.Errorf("got %+v", explain(in).Findings())
	}
}

func TestAStackHasTheCauseThatWasAskedFor(t *testing.T) {
	for want, stacks := range map[record.Cause][]causes.Stack{
		record.Contention: {
			stack("runtime.futex", "runtime.semacquire1", "sync.(*Mutex).Lock", "m.f"), stack("runtime.chansend1", "m.f"),
		},
		record.System: {
			stack("internal/runtime/syscall/linux.Syscall6", "os.(*File).Write", "m.f"), stack("time.Now", "m.f"),
		},
		record.Allocation: {
			stack("runtime.mallocgc", "syscall.ByteSliceFromString", "m.f"), stack("_int_malloc", "malloc", "m.f"),
			stack("__rustc::__rust_dealloc", "m.f"),
		},
		record.Unexplained: {
			stack("runtime.memmove", "m.f"), stack("k8s.io/apimachinery/pkg/runtime.gcDrain", "m.f"), stack("m.malloc"),
			stack("runtime.coroswitch_m", "runtime.mcall", "runtime.coroswitch", "iter.Pull[...].func2", "m.f"),
		},
	} {
		for _, s := range stacks {
			if f := find(profiled(second, causes.Sample{Stack: s, Count: 100}), want); f.Share != 1 {
				t.Errorf("%s is not %s", s[0].Function(), want)
			}
		}
	}
}

func TestALockThatNoOtherThreadWantsIsNoContention(t *testing.T) {
	for threads, want := range map[int]float64{1: 0, 2: 1} {
		in := profiled(second, causes.Sample{Stack: stack("sync.(*Mutex).Lock", "m.f"), Count: 100})
		in.Threads = threads
		if f := find(in, record.Contention); f.Share != want {
			t.Errorf("with %d threads: got %+v", threads, f)
		}
	}
}

func TestASampleAfterASlowInstructionIsOnThatOnesLine(t *testing.T) {
	in := loop(20, pt.Compute(record.Atomics, pt.Value, pt.Value), pt.Compute(record.Adds, pt.Value, pt.Value))
	in.Samples[0].Stack = causes.Stack{in.Code[1].At}
	if lines := explain(in).HotLines(); lines[0].Position != "m.go:10" {
		t.Errorf("got %+v", lines)
	}
}

func TestTimeOffTheCoreCountsOnlyWhereAThreadWaited(t *testing.T) {
	in := profiled(second/4, causes.Sample{Stack: stack("m.work"), Count: 100})
	if f := find(in, record.Contention); f.Share != 0 {
		t.Errorf("another process's time became %+v", f)
	}
	in.Idle, in.Waits = 0.75, []causes.Sample{{Stack: stack("time.Sleep", "m.nap"), Count: 1, Cause: record.Contention}}
	if f := find(in, record.Contention); f.Share != 0.75 || f.Position != "m.go:5" || f.BlockedShare != 1 {
		t.Errorf("got %+v", f)
	}
	// On a busy host it runs for a quarter of the time, sleeps for another, and is in the queue for the rest.
	in.Idle, in.Queued = 0.25, second/2
	if f := find(in, record.Contention); f.Share != 0.5 || explain(in).QueuedShare() != 0.5 {
		t.Errorf("got %+v", f)
	}
}

func TestAFunctionHasTheTimeThatWasSampledInIt(t *testing.T) {
	// By the model, both halves of the code take the same time. The samples are all in the first.
	in := loop(1, slices.Repeat([]pipeline.Instruction{pt.Compute("", pt.Value, pt.Pointer)}, 8)...)
	for _, counted := range in.Code[5:] {
		counted.At.Frames[0].Function = "m.g"
	}
	for _, c := range explain(in).Charges {
		if c.Stack[0].Function() != "m.f" {
			t.Errorf("%s has %v of %s", c.Stack[0].Function(), c.Share, c.Cause)
		}
	}
}

func TestTheModelsErrorIsThatBeforeTheFit(t *testing.T) {
	// With all its mispredicts the coin takes 9.1 cycles, and without them 1.
	in := loop(4.55, pt.Coin())
	if m := explain(in).Model(); find(in, record.Unexplained).Share > 0.1 || math.Abs(m.Error-1) > 0.1 || !near(m.ErrorWithoutStalls, -0.78) {
		t.Errorf("got %+v and %+v", m, explain(in).Findings())
	}
}

func TestTheMeasuredTimeHasTheLastWord(t *testing.T) {
	chain := pt.Compute(record.FloatAdds, instr.FirstVector, instr.FirstVector)
	chase := pt.Load(pt.Pointer, instr.Address{Base: pt.Pointer})
	for name, c := range map[string]struct {
		in          *causes.Input
		cause       record.Cause
		share, gain float64
	}{
		"a chain":                       {loop(4, chain), record.Dependency, 1, 4},
		"a chain that takes too long":   {loop(16, chain), record.Unexplained, 0.75, 0},
		"a chain that is too quick":     {loop(2, chain), record.Dependency, 1, 2},
		"branches that were learnt":     {loop(1, pt.Coin()), record.Branches, 0, 0},
		"a chase that stayed in cache":  {loop(5, chase), record.MemoryLatency, 0, 0},
		"a chase that waited for pages": {loop(300, chase), record.MemoryLatency, 0.98, 25},
	} {
		if f := find(c.in, c.cause); !near(f.Share, c.share) || math.Abs(f.Likely-c.gain) > 0.1*c.gain {
			t.Errorf("%s: got %+v", name, f)
		}
	}
	if f := find(loop(9.2, pt.Coin()), record.Branches); !near(f.Rate, 0.5) || f.Times != pt.Trips ||
		f.Position != "m.go:10" {
		t.Errorf("got %+v", f)
	}
}

func TestTheAftermathOfACauseGoesWithIt(t *testing.T) {
	// The loop's own time is four times the model's, and it is too brief to be told from its calls.
	withCalls := func(calls float64) record.Finding {
		const own = 16
		in := loop(16*(own+calls)/own, pt.Compute(record.FloatAdds, instr.FirstVector, instr.FirstVector))
		in.Samples[0].Count = own
		in.Samples = append(in.Samples, causes.Sample{Stack: stack("syscall.Read", "m.f"), Count: calls})
		return find(in, record.System)
	}
	// Of the 80% that is left, 60 points are unexplained, and a fifth of those go.
	if f := withCalls(4); !near(f.Share, 0.2) || !near(f.Likely, 1/0.68) {
		t.Errorf("with few calls, got %+v", f)
	}
	if f := withCalls(144); !near(f.Share, 0.9) || !near(f.Likely, 2/(1-0.9*0.98)) {
		t.Errorf("with many, whose remedy keeps 2%% of their time, the gain should only double; got %+v", f)
	}
}

func TestSharesAddUpToOneAndTheGreatestIsFirst(t *testing.T) {
	others := []causes.Stack{
		stack("runtime.mallocgc", "m.g"), stack("runtime.gcBgMarkWorker"), stack("syscall.Read", "m.g"),
		stack("runtime.findRunnable"), stack("runtime.chanrecv", "m.g"), stack("lib.f"),
	}
	testenv.FewChecks(t)
	testenv.Check(t, func(t *rapid.T) {
		in := loop(rapid.Float64Range(0.1, 500).Draw(t, "cycles"), pt.Coin())
		in.Threads, in.CPU = rapid.IntRange(1, 4).Draw(t, "threads"), rapid.Float64Range(1e6, 4*second).Draw(t, "cpu")
		in.Kernel = in.CPU * rapid.Float64Range(0, 1).Draw(t, "kernel")
		in.PageFaults = rapid.Float64Range(0, 1e6).Draw(t, "faults")
		for _, s := range rapid.SliceOfN(rapid.SampledFrom(others), 0, 6).Draw(t, "stacks") {
			in.Samples = append(in.Samples,
				causes.Sample{Stack: s, Count: float64(rapid.IntRange(1, 900).Draw(t, "count"))})
		}
		e := explain(in)
		// The findings' shares are made to add up, so it is the charges that show whether time is lost or made up.
		sum, last := 0.0, 1.0
		for _, c := range e.Charges {
			sum += c.Share
		}
		if math.Abs(sum-1) > 1e-9 {
			t.Errorf("they add up to %v", sum)
		}
		for _, f := range e.Findings() {
			if !(f.Share > 0 && f.Share <= last) || !(f.Likely == 0 || f.Likely > 1 && f.Likely < 1e4) {
				t.Errorf("got %+v after a share of %v", f.Finding, last)
			}
			last = f.Share
		}
	})
}

func TestAChainThatOnlyJustSetsThePaceIsNotBlamedForAllTheTime(t *testing.T) {
	body := []pipeline.Instruction{pt.Compute(record.FloatAdds, instr.FirstVector, instr.FirstVector)}
	for range 13 { // with the loop's own, nearly four cycles' worth
		body = append(body, pt.Compute("", instr.FirstVector+1, instr.FirstVector+2))
	}
	in := loop(4, body...)
	if chain, rest := find(in, record.Dependency), find(in, record.Issue); chain.Share > 0.2 || rest.Share < 0.8 {
		t.Errorf("got %+v and %+v", chain.CauseShare, rest.CauseShare)
	}
}

func TestAShortInputThatRepeatsIsTakenToBeLearned(t *testing.T) {
	for _, c := range []struct {
		cycles            float64
		repeated, charged bool
	}{{1.5, false, true}, {1.5, true, false}, {9, true, true}} {
		coin := pt.Coin()
		coin.Repeated = c.repeated
		if f := find(loop(c.cycles, coin), record.Branches); f.Share > 0.1 != c.charged {
			t.Errorf("%+v: got %+v", c, f.CauseShare)
		}
	}
}

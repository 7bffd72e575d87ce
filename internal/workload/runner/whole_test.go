package runner

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

// These benchmarks are run at the default length. Each would be off by a large factor if a sample were not the benchmark.
const wholeRuns = `package m

import ("sync"; "testing"; "time")

var sink uint64
var kept []byte

func work() { for i := range 200 { sink = sink*1000003 + uint64(i) } }

var loadForLoop, loadForN = sync.OnceFunc(load), sync.OnceFunc(load)

func load() { time.Sleep(300 * time.Millisecond) }

func BenchmarkLazyLoop(b *testing.B) { for b.Loop() { loadForLoop(); work() } }
func BenchmarkLazyN(b *testing.B)    { for range b.N { loadForN(); work() } }

func BenchmarkBuffer(b *testing.B) {
	kept = make([]byte, 64<<20)
	for range b.N { kept = make([]byte, 64); work() }
}

var longest int

// Its own figure shows whether the run lasted for half a second, and the next one's whether this one ever did.
func BenchmarkLength(b *testing.B) {
	for range b.N { time.Sleep(time.Millisecond) }
	long := min(1, int(b.Elapsed()/(300*time.Millisecond)))
	longest = max(longest, long)
	b.ReportMetric(float64(1+9*long), "long/op")
}

func BenchmarkState(b *testing.B) { b.ReportMetric(float64(100+900*longest), "ns/op") }
`

func TestASampleIsTheBenchmark(t *testing.T) {
	t.Parallel()
	result, got := sampleModule(t, Options{TestFlags: []string{}}, map[string]string{"m_test.go": wholeRuns})
	samples := func(name, unit string) []float64 { return got[name].Metric(unit).Samples }
	for _, name := range []string{"LazyLoop", "LazyN"} {
		if nanos := samples(name, record.TimeUnit); slices.Max(nanos) > 100_000 {
			t.Errorf("%s takes its first call for every iteration: %v", name, nanos)
		}
	}
	for i, bytes := range samples("Buffer", record.BytesUnit) {
		if once := samples("Buffer", record.OnceUnit(record.BytesUnit))[i]; bytes-once != 64 || once == 0 {
			t.Errorf("of %v B/op, %v are allocated once", bytes, once)
		}
	}
	if long, state := samples("Length", "long/op"), samples("State", record.TimeUnit); slices.Min(long) != 10 || slices.Min(state) != 1000 {
		t.Errorf("runs that disagree with go test's were kept: %v and %v", long, state)
	}
	if t.Failed() {
		t.Logf("%s", result.Text)
	}
}

func TestGoTestsFlagsReachTheBenchmarks(t *testing.T) {
	t.Setenv("GOFLAGS", "-short -skip=Skipped")
	const source = `package %s
import ("flag"; "runtime"; "testing")
var rows = flag.Int("rows%[1]s", 1000, "")
func BenchmarkSkipped(b *testing.B) { b.Fatal() }
func BenchmarkWork(b *testing.B) {
	procs := runtime.GOMAXPROCS(0)
	for b.Loop() {}
	if !testing.Short() || testing.Verbose() { b.Fatal() }
	b.ReportMetric(float64(*rows), "rows")
	b.ReportMetric(float64(procs*b.N), "work")
}`
	result, _ := sampleModule(t, Options{TestFlags: []string{"-benchtime=7x", "-cpu=1,3", "-rowsm=50"}},
		map[string]string{"in_test.go": fmt.Sprintf(source, "m"), "out_test.go": fmt.Sprintf(source, "m_test")})
	var got []string
	for line := range strings.Lines(string(result.Text)) {
		if fields := strings.Fields(line); strings.HasPrefix(line, "Benchmark") {
			got = append(got, strings.Join([]string{fields[0], fields[1], fields[4], fields[6]}, " "))
		}
	}
	want := []string{
		"BenchmarkWork 7 50.00 7.000", "BenchmarkWork-3 7 50.00 21.00", "BenchmarkWork#01 7 1000 7.000", "BenchmarkWork#01-3 7 1000 21.00",
	}
	if len(got) < 3*len(want) || !slices.Equal(slices.Compact(got), want) {
		t.Errorf("got %v\n%s", result.Failures, result.Text)
	}
}

func TestAllocationsAreSplitIntoEachAndOnce(t *testing.T) {
	for _, c := range []struct{ fewerCount, count, want uint64 }{
		{200 * 48, 1000 * 48, 48},
		{65536, 65536, 0},
		{65536 + 200*48, 65536 + 1000*48, 48},
		{200*3 + 5, 1000 * 3, 3},
		{740, 3700, 3},
		{1 << 20, 1000 * 48, 48},
	} {
		if got := eachIteration(c.fewerCount, c.count, 200, 1000); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

// timesOf makes a benchmark of two sides from each pair's fidelity and times.
func timesOf(pairs ...[3]float64) *Benchmark {
	b := &Benchmark{subject: &Subject{runner: &Runner{}}, runs: []bool{true, true}, fullTime: time.Second, shortTime: shortLength}
	for _, p := range pairs {
		line := func(nanos float64) *sample {
			return parseSample([]string{"1", fmt.Sprint(nanos), record.TimeUnit, "0", record.BytesUnit})
		}
		b.pairs = append(b.pairs, &pair{fidelity: fidelity(p[0]), samples: []*sample{line(p[1]), line(p[2])}})
	}
	return b
}

func TestShortRunsStandOnlyWhileTheyAgree(t *testing.T) {
	const s, f, w = float64(short), float64(full), float64(whole)
	shorts := [][3]float64{{s, 100, 101}, {s, 140, 139}, {s, 110, 110}, {s, 105, 104}}
	for name, c := range map[string]struct {
		long     [][3]float64
		least    fidelity
		accepted int
	}{
		"alike":                            {[][3]float64{{w, 120, 121}}, short, 5},
		"slower when long":                 {[][3]float64{{w, 200, 200}}, full, 1},
		"slower when long, on one side":    {[][3]float64{{w, 110, 120}}, full, 1},
		"one odd moment of the host":       {[][3]float64{{w, 160, 160}, {f, 110, 110}, {f, 120, 120}}, short, 7},
		"slower after full runs of others": {[][3]float64{{w, 400, 400}, {f, 110, 110}}, whole, 1},
		"so on one side, by less":          {[][3]float64{{w, 100, 122}, {f, 110, 110}}, whole, 1},
		"bursts that one short run met":    {[][3]float64{{w, 110, 165}, {s, 110, 300}}, full, 1},
	} {
		b := timesOf(slices.Concat(c.long, shorts)...)
		if b.leastFidelity() != c.least || len(b.accepted()) != c.accepted {
			t.Errorf("%s: the least fidelity is %d, and %d pairs stand", name, b.leastFidelity(), len(b.accepted()))
		}
	}
	if got := timesOf([3]float64{w, 0, 0}).pairs[0].samples[0].level(record.TimeUnit); math.IsInf(got, 0) {
		t.Errorf("the level of 0 is %v", got)
	}
}

func TestAnAllocationThatShortRunsMissIsADisagreement(t *testing.T) {
	for _, c := range []struct {
		long, short string
		matters     bool
	}{{"3 B/op", "0 B/op", true}, {"4 B/op", "3 B/op", false}, {"3 B/op 3 once-B/op", "0 B/op", false}} {
		b := &Benchmark{runs: []bool{true}}
		for fidelity, bytes := range map[fidelity]string{whole: c.long, short: c.short} {
			b.pairs = append(b.pairs, &pair{fidelity: fidelity, samples: []*sample{parseSample(strings.Fields("1 5 ns/op " + bytes))}})
		}
		if b.lengthMatters() != c.matters {
			t.Errorf("%+v", c)
		}
	}
}

func TestAllocationsOfBenchmarksThatTakeLiberties(t *testing.T) {
	t.Parallel()
	const source = `package m
import "testing"
var kept []byte
func allocate() { kept = make([]byte, 64) }
func BenchmarkOwnBytes(b *testing.B) { for b.Loop() { allocate() }; b.ReportMetric(64, "B/op") }
func BenchmarkMultiplies(b *testing.B) { b.N *= 10; for range b.N { allocate() } }
func BenchmarkLater(b *testing.B) { if b.N > 1000 { b.N *= 2 }; for range b.N { allocate() } }
`
	result, got := sampleModule(t, Options{TestFlags: []string{"-benchtime=20ms"}}, map[string]string{"m_test.go": source})
	for _, name := range []string{"OwnBytes", "Multiplies", "Later"} {
		if got[name].Metric(record.AllocsUnit).Median != 1 || math.Abs(got[name].Metric(record.BytesUnit).Median-64) > 2 {
			t.Errorf("%s does not have one allocation of 64 bytes:\n%s", name, result.Text)
		}
	}
}

func TestNoSideRepeatsItsRunAlone(t *testing.T) {
	after := func(iterations int, timed time.Duration) *child {
		step := hook.Step{Iterations: iterations, Timed: timed}
		return &child{report: step, visits: []*visit{{stage: timing, length: time.Second, steps: []hook.Step{{Iterations: 1}, step}}}}
	}
	const enough, tooLittle = 510 * time.Millisecond, 490 * time.Millisecond
	for name, c := range map[string]struct {
		sides []*child
		verb  hook.Verb
		due   int
	}{
		"one long enough":       {[]*child{after(1000, enough), after(1000, tooLittle)}, hook.Finish, 2},
		"neither":               {[]*child{after(1000, tooLittle), after(1000, tooLittle)}, hook.Run, 2},
		"sides that are unlike": {[]*child{after(1000, enough), after(9000, tooLittle)}, hook.Run, 1},
	} {
		if due, orders := (&Subject{runner: &Runner{}}).nextOrders(c.sides); len(due) != c.due || orders[0].Verb != c.verb {
			t.Errorf("%s: got %+v", name, orders)
		}
	}
}

func TestFewSamplesShareTheTimeThatLinkingTakes(t *testing.T) {
	const milliseconds = 1000 // the iterations of a full run
	for share, want := range map[time.Duration]int{0: 60, 200 * time.Millisecond: 200, 9 * time.Second: 500} {
		b := timesOf()
		b.next, b.fullIterations, b.subject.runner.linkingShare = short, []int{milliseconds, milliseconds}, share
		if got := b.iterationsFor(0); math.Abs(float64(got)/float64(want)-1) > 0.16 {
			t.Errorf("with %v each, a short run takes %d ms", share, got)
		}
	}
}

func TestASlowFirstCallDoesNotSettleTheIterations(t *testing.T) {
	b := (&Subject{runner: &Runner{}, Sides: []*Build{{}}, byName: map[string]*Benchmark{}}).add("A")
	b.runs[0] = true
	s := parseSample([]string{"1", "2e9", record.TimeUnit})
	s.visit = &visit{fidelity: whole, steps: []hook.Step{{Iterations: 1, Timed: 2 * time.Second}}, end: &hook.End{}}
	b.keep([]map[string]*sample{{"A": s}})
	if len(b.pairs) != 1 || b.iterationsFor(0) != 0 {
		t.Errorf("it has %d pairs, and will run %d iterations", len(b.pairs), b.iterationsFor(0))
	}
}

package survey

import (
	"bytes"
	"debug/elf"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/instr"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func mustSurvey(t *testing.T, pkg string) map[string]*report.Workload {
	testenv.Program(t, "valgrind")
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("has only been run on Linux x86-64")
	}
	var text bytes.Buffer
	// Fixed caches, so that the algebra holds on any host.
	options := Options{
		Package: pkg, Progress: func(string) {}, Note: func(note string) { t.Log(note) },
		Caches: map[roofline.Level]int64{"L1": 32 << 10, "L2": 1 << 20, "L3": 16 << 20},
	}
	if err := Run(t.Context(), options, &text); err != nil {
		t.Fatal(err)
	}
	return workloads(t, text.String())
}

func workloads(t *testing.T, text string) map[string]*report.Workload {
	p, err := report.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]*report.Workload{}
	for _, w := range p.Workloads {
		name, _, _ := strings.Cut(w.Name, "-")
		byName[name] = w
	}
	return byName
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	t.Logf("%s: %.4f of the algebra", what, got/want)
	if !(math.Abs(got/want-1) <= tolerance) {
		t.Errorf("%s: counted %v, want %v", what, got, want)
	}
}

func TestExamplesAgreeWithTheirAlgebra(t *testing.T) {
	if testing.Short() {
		t.Skip("takes over a minute")
	}
	surveyed := mustSurvey(t, "../../../examples/workloads")
	declared := workloads(t, testenv.Go(t, nil, "test", "-run=^$", "-bench=.", "-benchtime=1x", "./examples/workloads"))
	if len(declared) != 7 || len(surveyed) != 7 {
		t.Fatalf("%d declared and %d surveyed", len(declared), len(surveyed))
	}
	for name, want := range declared {
		near(t, name+" operations", surveyed[name].Ops, want.Ops, 0.01)
		for level, link := range want.Traffic {
			// The algebra leaves out spills, calls and the smaller matrices.
			near(t, name+" "+string(level), surveyed[name].Traffic[level].Bytes,
				link.Bytes, map[bool]float64{true: 0.01, false: 0.05}[level == roofline.RAM])
		}
	}
}

func TestScalarAndPackedLoopsHaveOneIntensity(t *testing.T) {
	const trips = 100_000
	surveyed := mustSurvey(t, "./testdata/loops")
	for name, want := range map[string]struct {
		ops, bytes float64
		bits       int
	}{"Scalar": {2, 12, 0}, "Packed": {8, 48, 128}} {
		loop := surveyed[name].Parts[1]
		link := loop.Traffic[roofline.L1]
		if loop.Ops != want.ops*trips || link.Bytes != want.bytes*trips ||
			*loop.VectorBits != want.bits || !strings.HasPrefix(loop.Position, "loops_amd64.s:") {
			t.Errorf("%s: got %+v with %v bytes", name, loop, link.Bytes)
		}
		near(t, name+" intensity", *surveyed[name].Traffic[roofline.L1].Intensity, 1.0/6, 0.01)
	}
}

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
	if len(loops) != 2 || loops[0].header.address != 2 || len(loops[0].own) != 4 ||
		loops[1].header.address != 5 || len(loops[1].own) != 2 {
		t.Errorf("got %+v", loops)
	}
}

func TestAFewUnmatchedInstructionsLeaveNoCeiling(t *testing.T) {
	code := []*instruction{
		{Class: instr.Class{DType: roofline.Int64, Ops: 1, Kind: record.Scalar}, executed: 3},
		{Class: instr.Class{DType: roofline.Int64, Ops: 1, Kind: record.Unmatched}, executed: 1},
	}
	if all, scalar := tally(code).Kind, tally(code[:1]).Kind; all != record.Unmatched || scalar != record.Scalar {
		t.Errorf("got %s and %s", all, scalar)
	}
}

func FuzzDump(f *testing.F) {
	f.Add("events: Ir Dr\nob=a\n0x1 2\ncalls=1 0x2\n0x1 9 9\n")
	f.Fuzz(func(t *testing.T, dump string) {
		counted := &trace{timed: map[site]*events{}, anywhere: map[site]bool{}, running: true}
		if counted.add(strings.NewReader(dump)) == nil && len(counted.timed) > len(counted.anywhere) {
			t.Error("a timed instruction was never seen")
		}
	})
}

// The counts below are for 10 iterations of two instructions: a 256-bit FMA that loads, and a store.
func TestCountsBecomeMetrics(t *testing.T) {
	fma, store := site{"p", 0}, site{"p", 1}
	classes := []instr.Class{
		{Length: 1, DType: roofline.Float64, Ops: 8, FMA: true, VectorBits: 256, Loaded: 32},
		{Length: 1, Stored: 32},
	}
	text := &object{
		data: []byte{0, 1},
		file: &elf.File{Progs: []*elf.Prog{{ProgHeader: elf.ProgHeader{Type: elf.PT_LOAD, Filesz: 2}}}},
	}
	p := &program{
		main: "p", objects: map[string]*object{"p": text},
		decode: func(code []byte) (instr.Class, error) { return classes[code[0]], nil },
	}
	traced := func(misses, writeBacks float64) *trace {
		return &trace{timed: map[site]*events{
			fma:   {executed: 1000, reads: 1000, readMisses: misses},
			store: {executed: 500, writes: 500, writeBacks: writeBacks},
		}}
	}
	timed := &timing{Series: &benchtext.Series{
		Context: &benchtext.Context{}, Name: "A", Metrics: []benchtext.Metric{{Unit: "ns/op", Values: []float64{70}}},
	}}
	caches := []cache{{line: 64, behind: roofline.L2}, {line: 64, behind: roofline.RAM}}
	found, err := analyse(p, timed, counts{[]*trace{traced(500, 250), traced(30, 10)}, 10}, caches)
	var written strings.Builder
	if err != nil || found.write(&written) != nil {
		t.Fatal(err)
	}
	const want = "BenchmarkA\t1\t70 ns/op\t800 float64-ops/op\t4800 core-B/op\t4800 L2-B/op\t256 RAM-B/op\t1 threads\n"
	if !strings.Contains(written.String(), want) || found.WritePercent != 25 {
		t.Errorf("got %s", &written)
	}
}

func TestADumpIsReadByItsColumns(t *testing.T) {
	counted := &trace{timed: map[site]*events{}, anywhere: map[site]bool{}, running: true}
	const dump = "events: Ir Dr Dw DLmr DLdmr DLdmw ILdmr\nob=a\n0x10 100 50 20 7 1 2 4\ncalls=1 0x20\n0x10 9 9\n0x10 5\n"
	if err := counted.add(strings.NewReader(dump)); err != nil {
		t.Fatal(err)
	}
	if got, want := *counted.timed[site{"a", 0x10}], (events{105, 50, 20, 7, 7}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOnlyGosOwnRuntimeIsHousekeeping(t *testing.T) {
	for function, want := range map[string]bool{
		"runtime.gcDrain": true, "runtime/pprof.profileWriter": true, "internal/runtime/maps.rand": true,
		"runtime.memmove": false, "k8s.io/apimachinery/pkg/runtime.Encode": false, "main.runtimeOf": false,
	} {
		if isHousekeeping(function) != want {
			t.Errorf("%s: want %v", function, want)
		}
	}
}

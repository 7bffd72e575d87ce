package hook

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// made is a made-up series on a core of 2 GHz and 4 adds a cycle.
type made struct {
	kind      kind
	chunks    int
	ops       int
	nanos     func(chunk int) float64 // of an iteration
	fixed     float64                 // nanoseconds in each call
	shared    func(chunk int) bool
	collects  func(chunk int) bool
	preempted func(chunk int) bool
	busy      float64 // cores
	schedules int
	usual     float64
}

func steady() made {
	never := func(int) bool { return false }
	return made{
		kind: inCalls, chunks: 100, ops: 1000, nanos: func(int) float64 { return 100 },
		shared: never, collects: never, preempted: never, busy: 1, usual: 100,
	}
}

func (m made) series(t *testing.T) *Series {
	text := fmt.Sprintf("BenchmarkX %s 1000 %.0f\n", m.kind, 1000*m.usual)
	for i := range m.chunks {
		ops, adds := m.ops, 8
		if m.kind == inCalls && i%10 == 0 {
			ops = 1
		}
		if m.shared(i) {
			adds = 5
		}
		timed := m.fixed + float64(ops)*m.nanos(i)
		cpu := timed * m.busy
		if m.preempted(i) {
			cpu = 100 * float64(ops)
		}
		text += fmt.Sprintf(" %d %f 2 %d 2 2 %[3]d 2 %[2]f %[4]f %d 0 %v\n",
			ops, timed, adds, cpu, m.schedules, m.collects(i))
	}
	all, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return all["BenchmarkX"]
}

// when gives the chunks that pass a test another time than the steady one.
func when(test func(int) bool, nanos float64) func(int) float64 {
	return func(i int) float64 {
		if test(i) {
			return nanos
		}
		return 100
	}
}

func TestQuietCycles(t *testing.T) {
	firstHalf, everyFifth := func(i int) bool { return i < 50 }, func(i int) bool { return i%5 == 2 }
	for name, c := range map[string]struct {
		change func(*made)
		want   float64
	}{
		"a steady benchmark":         {func(*made) {}, 200},
		"a sibling":                  {func(m *made) { m.shared, m.nanos = firstHalf, when(firstHalf, 170) }, 200},
		"a sibling that never rests": {func(m *made) { m.shared = func(int) bool { return true } }, 0},
		"a cost for each call":       {func(m *made) { m.fixed = 10_000 }, 200},
		"interrupts":                 {func(m *made) { m.nanos = when(everyFifth, 110) }, 200},
		"a cost now and then": {
			func(m *made) { m.kind, m.nanos = inLoop, when(everyFifth, 600) }, 400,
		},
		"a rare cost that the probe rejects": {func(m *made) {
			rare := func(i int) bool { return i%40 == 30 }
			m.kind, m.shared, m.nanos = inLoop, rare, when(rare, 1300)
		}, 260},
		"another process on the CPU": {func(m *made) { m.nanos, m.preempted = when(everyFifth, 900), everyFifth }, 200},
		"a collector that is the sibling": {func(m *made) {
			collects := func(i int) bool { return i%20 >= 15 }
			m.kind, m.shared, m.collects, m.nanos = inLoop, collects, collects, when(collects, 180)
		}, 240},
		"a collector that never stops": {func(m *made) { m.collects = func(int) bool { return true } }, 200},
	} {
		m := steady()
		c.change(&m)
		f := WithLumps(slices.Repeat([]Figure{m.series(t).Quiet(4)}, 5))[0]
		if math.Abs(f.Cycles-c.want) > 0.03*c.want || math.Abs(2*f.Nanoseconds-f.Cycles) > 1e-6 {
			t.Errorf("%s: got %+v, want %v cycles", name, f, c.want)
		}
	}
}

func TestLumpsInSomeProcessesAreTheHosts(t *testing.T) {
	lumpy, even := Figure{Cycles: 100, lumps: 0.3}, Figure{Cycles: 100, lumps: 0.02}
	if got := WithLumps([]Figure{lumpy, even, lumpy, {}, even, lumpy})[0].Cycles; got != 100 {
		t.Errorf("got %v cycles", got)
	}
}

func TestWhyPlain(t *testing.T) {
	for want, change := range map[string]func(*made){
		"":                 func(*made) {},
		"RunParallel":      func(m *made) { m.kind, m.chunks = parallel, 0 },
		"over 5 ms":        func(m *made) { m.kind, m.chunks = long, 0 },
		"too slow":         func(m *made) { m.chunks = 3 },
		"sleeps or waits":  func(m *made) { m.busy = 0.1 },
		"other goroutines": func(m *made) { m.schedules = 3 },
		"or threads":       func(m *made) { m.busy = 2 },
		"is timed too":     func(m *made) { m.fixed = 1e6 },
		"depends on b.N":   func(m *made) { m.usual = 125 },
	} {
		odd := steady()
		change(&odd)
		if got := WhyPlain(slices.Repeat([]*Series{odd.series(t)}, 4)); !strings.Contains(got, want) ||
			(got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := WhyPlain([]*Series{odd.series(t), steady().series(t), steady().series(t)}); got != "" {
			t.Errorf("one odd process in three gave %q", got)
		}
	}
}

func TestAnotherPackageTestingDoesNotFit(t *testing.T) {
	if _, fits := apply("package testing\n\nfunc (b *B) launch() {\n}\n"); fits {
		t.Error("it fits")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("BenchmarkX calls 10 100\n 1 5 2 8 2 2 8 2 9 9 0 0 false\n 9 50 2 8 2 2 8 2 9 9 0 0 true\n")
	f.Fuzz(func(_ *testing.T, text string) {
		all, _ := parse(text)
		for _, s := range all {
			s.Quiet(4)
			WhyPlain([]*Series{s})
		}
	})
}

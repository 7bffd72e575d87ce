//go:build !windows

package measure

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/topology"
)

// sleeper is a loop whose steps take a fixed time on synctest's clock, which is
// the workers' timer inside a bubble. (On Windows it is not, so this file leaves that out.)
type sleeper struct{ perStep time.Duration }

func (s sleeper) Run(steps int) { time.Sleep(time.Duration(steps) * s.perStep) }

// halfSuccessful counts only every other step.
type halfSuccessful struct {
	sleeper
	steps int
}

func (h *halfSuccessful) Run(steps int) {
	h.sleeper.Run(steps)
	h.steps = steps
}

func (h *halfSuccessful) Successes() int { return h.steps / 2 }

func twoCoreHost() *topology.Host {
	host := &topology.Host{Allowed: []int{0, 1}, Cores: []topology.Core{{CPUs: []int{0}}, {CPUs: []int{1}}}}
	for level, size := range []int64{32 << 10, 512 << 10, 32 << 20} {
		for cpu := range 2 {
			host.Caches = append(host.Caches, topology.Cache{
				Level: level + 1, Kind: topology.Unified, Size: size, LineSize: 64, CPUs: []int{cpu},
			})
		}
	}
	return host
}

// rounding is the share by which whole nanoseconds and the window's edges may move a figure.
const rounding = 0.002

// withQuiet adds what a sample reports if all its chunks are quiet.
func withQuiet(delivered ...Metric) []Metric {
	all := delivered
	for _, m := range delivered {
		all = append(all, Metric{m.Value, m.Unit.Quiet()})
	}
	return append(all, Metric{1, record.QuietShare})
}

// In each case the first worker does 200 units of work in a step of 100 ns at
// 2 GHz, and the second 200 in 400 ns at 4 GHz: 2 and 0.5 per ns, 1 and 0.125 per cycle.
func TestStepsAndTimeBecomeEachUnit(t *testing.T) {
	for bench, want := range map[string][]Metric{
		"Memory/L1/single/read":         withQuiet(Metric{2, record.GBps}, Metric{1, record.BytesPerCycle}),
		"Memory/L2/physical/copy":       withQuiet(Metric{2.5, record.GBps}, Metric{1.125, record.BytesPerCycle}),
		"Memory/RAM/physical/triad":     {{2.5, record.GBps}},
		"Memory/RAM/single/copy$":       withQuiet(Metric{2, record.GBps}),
		"Scaling/L3/workers=2":          {{2.5, record.GBps}, {1.125, record.BytesPerCycle}},
		"Access/L2/single/random":       withQuiet(Metric{2, record.GBps}, Metric{1, record.BytesPerCycle}),
		"Compute/float32/single":        withQuiet(Metric{2, record.GOPs}, Metric{1, record.OpsPerCycle}),
		"Compute/float64/physical":      withQuiet(Metric{2.5, record.GOPs}, Metric{1.125, record.OpsPerCycle}),
		"Ceiling/int64/physical/scalar": withQuiet(Metric{2.5, record.GOPs}, Metric{1.125, record.OpsPerCycle}),
		"Clock/single":                  withQuiet(Metric{2, record.GHz}),
		"Clock/physical":                withQuiet(Metric{1.25, record.GHz}),
		"Latency/L1/single":             withQuiet(Metric{0.5, record.NsPerLoad}, Metric{1, record.CyclesPerLoad}),
		"Latency/L3/physical":           {{0.8, record.NsPerLoad}, {2 / 1.125, record.CyclesPerLoad}},
		"Latency/RAM/physical":          {{0.8, record.NsPerLoad}},
		"Sweep/latency/bytes=4096$":     withQuiet(Metric{0.5, record.NsPerLoad}),
		"Sweep/read/bytes=4096$":        withQuiet(Metric{2, record.GBps}),
		"Loaded//delay_ns=0":            {{0.5, record.NsPerLoad}, {0.5 + 2*64, record.GBps}},
		"Chains//chains=4":              withQuiet(Metric{0.5, record.NsPerLoad}),
		"TLB/huge/bytes=131072":         withQuiet(Metric{0.5, record.NsPerLoad}),
		"CoreToCore":                    {{0.8, record.NsPerHop}}, // half of the steps succeed
		"Pair":                          {{2.5, record.GOPs}},
		"Sharing/shared":                {{0.8, record.NsPerAdd}},
		"Mix//physical/percent=33":      {{2.5, record.GBps}},
	} {
		lengths := []int{1}
		if strings.HasPrefix(bench, "Memory") {
			lengths = append(lengths, 13) // which takes two windows
		}
		for _, times := range lengths {
			var got []Metric
			withFakes(t, bench, func(s *Session) { got = s.Sample(context.Background(), s.Cases[0], times) })
			if !slices.EqualFunc(got, want,
				func(a, b Metric) bool { return a.Unit == b.Unit && math.Abs(a.Value/b.Value-1) < rounding }) {
				t.Errorf("%s, %d times: got %v, want %v", bench, times, got, want)
			}
		}
	}
}

func TestThePrintedLineHoldsTheMetrics(t *testing.T) {
	var text strings.Builder
	withFakes(t, "Memory/L1/single/read", func(s *Session) {
		s.out = &text
		if err := s.round(context.Background(), 0, "-2"); err != nil {
			t.Error(err)
		}
	})
	want := regexp.MustCompile(`^BenchmarkMemory/level=L1/policy=single/mode=read-2\s+1\s+2 GB/s\s+1 B/cycle` +
		`\s+2 quiet-GB/s\s+1 quiet-B/cycle\s+1 quiet-share\n`)
	if !want.MatchString(text.String()) {
		t.Errorf("got %q", &text)
	}
}

func TestASiblingThatNeverRestsCostsAKnownTimeAndGivesNoQuietFigure(t *testing.T) {
	withFakes(t, "Compute/float32/single", func(s *Session) {
		s.coreWatch = newCoreWatch(s.declared, 5)
		const samples = 4
		start := time.Now()
		for range samples {
			if got := s.Sample(t.Context(), s.Cases[0], 1); len(got) != 3 || got[2] != (Metric{0, record.QuietShare}) {
				t.Errorf("got %v", got)
			}
		}
		if took := float64(time.Since(start)) / float64(samples*s.Options.SampleTime); took < 1.45 || took > 1.6 {
			t.Errorf("the samples took %.2f times their length", took)
		}
	})
}

func TestQuietFiguresAreTakenBackIfTheCoreProvesWider(t *testing.T) {
	for widening, wantTakenBack := range map[float64]int{1: 0, 1.1: 1} {
		var text strings.Builder
		withFakes(t, "Compute/float32/single", func(s *Session) {
			s.out = &text
			for round := range 3 {
				if err := s.round(t.Context(), round, ""); err != nil {
					t.Error(err)
				}
				s.bound[s.Cases[0]].jobs[0].Width.PerStep = int(4 * 128 * widening)
			}
		})
		if got := strings.Count(text.String(), `"not_quiet":true`); got != wantTakenBack {
			t.Errorf("widened by %v:\n%s", widening, &text)
		}
	}
}

func TestOnlyWhatEachCoreOwnsIsProbedTogether(t *testing.T) {
	sharedL2 := twoCoreHost()
	sharedL2.Caches = slices.Delete(sharedL2.Caches, 3, 4)
	sharedL2.Caches[2].CPUs = []int{0, 1}
	siblings := twoCoreHost()
	siblings.Cores = []topology.Core{{CPUs: []int{0, 1}}}
	for bench, host := range map[string]*topology.Host{
		"Memory/L2/physical/read": sharedL2, "Compute/float32/logical": siblings,
	} {
		plan, err := NewPlan(host, Options{Bench: bench, Deep: true})
		if err != nil {
			t.Fatal(err)
		}
		if s := (&Session{clock: make([]kernels.Kernel, 1), width: make([]kernels.Kernel, 1)}); s.probes(plan.Cases[0]) {
			t.Errorf("%s would have a quiet figure", bench)
		}
	}
}

// withFakes hands use a session of one case, whose loops and clock are sleepers.
func withFakes(t *testing.T, bench string, use func(*Session)) {
	if len(kernels.For("clock")) == 0 {
		t.Skip("needs assembly kernels")
	}
	plan, err := NewPlan(twoCoreHost(), Options{Bench: bench, Deep: true, SampleTime: 20 * time.Millisecond})
	if err != nil || len(plan.Cases) != 1 {
		t.Fatalf("%s: %v", bench, err)
	}
	c := plan.Cases[0]
	c.loops = func(*Session, *Case, kernels.Kernel) (loops []workerLoop) {
		for i := range c.Workers {
			loop := workerLoop{Loop: sleeper{100 << (2 * i)}, work: 200}
			if c.Name.Unit() == record.NsPerHop {
				loop.Loop = &halfSuccessful{sleeper: sleeper{100 << (2 * i)}}
			}
			loops = append(loops, loop)
		}
		return loops
	}
	synctest.Test(t, func(*testing.T) {
		s := &Session{
			hasSettled: map[int]bool{},
			Plan:       plan, clock: kernels.For("clock"), width: kernels.For("int64/scalar"),
			coreWatch: newCoreWatch(plan.declared, 0), quota: quota{throttles: func() int64 { return 0 }},
		}
		defer s.team.Close()
		s.bound = map[*Case]*binding{c: s.bind(c, c.candidates[0])}
		for i, job := range s.bound[c].jobs {
			const cycles = 128
			step := sleeper{time.Duration(cycles / 2 >> i)}
			if job.Clock != nil {
				job.Clock = &team.Adds{Loop: step, PerStep: cycles}
			}
			if job.Width != nil {
				job.Width = &team.Adds{Loop: step, PerStep: 4 * cycles}
			}
		}
		s.measure(t.Context(), s.bound[c], 0, 4*time.Millisecond, make([]quiet.Tally, len(c.Workers))) // calibrates
		use(s)
	})
}

// What the loops are credited with is the other half of the arithmetic.
func TestLoopsAreCreditedWithTheirWork(t *testing.T) {
	const loadsPerStep = 16
	for bench, want := range map[string]func(c *Case) (firstStep int, pass int64){
		"Memory/L1/single/copy$": func(c *Case) (int, int64) { return c.candidates[0].Work, c.Workers[0].Bytes },
		"Memory/L1/single/rmw":   func(c *Case) (int, int64) { return c.candidates[0].Work, 2 * c.Workers[0].Bytes },
		"Latency/L2/single":      func(c *Case) (int, int64) { return loadsPerStep, c.Workers[0].Bytes / 64 },
		"Loaded//delay_ns=100$":  func(c *Case) (int, int64) { return loadsPerStep, c.Workers[0].Bytes / 64 },
		"Chains//chains=3$":      func(c *Case) (int, int64) { return loadsPerStep, c.Workers[0].Bytes / 64 },
		"CoreToCore":             func(*Case) (int, int64) { return 1, 1 },
		"Sharing/separate":       func(*Case) (int, int64) { return 1, 1 },
	} {
		plan, err := NewPlan(twoCoreHost(), Options{Bench: bench, Deep: true, Count: 1, SampleTime: time.Millisecond})
		if err != nil {
			t.Fatal(err)
		}
		c := plan.Cases[0]
		c.candidates = c.candidates[:1]
		for i := range c.Workers {
			c.Workers[i].Bytes = min(c.Workers[i].Bytes, 1<<20)
		}
		s, err := Open(t.Context(), plan, t.Output())
		if err != nil {
			t.Fatal(err)
		}
		step, pass := want(c)
		if b := s.bound[c]; b.work[0] != step || b.workPerPass != pass ||
			len(b.work) > 1 && b.work[1] != b.kernel.Work {
			t.Errorf("%s: steps of %v and a pass of %d, want %d and %d", bench, b.work, b.workPerPass, step, pass)
		}
		s.release()
	}
}

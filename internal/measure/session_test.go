package measure

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/topology"
)

func TestAFailedSelfCheckFallsBackWithAWarning(t *testing.T) {
	if len(kernels.For("clock")) == 0 {
		t.Skip("needs assembly kernels")
	}
	plan, err := NewPlan(topology.Detect(), Options{Bench: "Compute/float32/single|Clock/single"})
	if err != nil {
		t.Fatal(err)
	}
	s := &Session{Plan: plan}
	s.Warnings = nil
	s.checkKernels(func(k kernels.Kernel) error {
		if k.Portable {
			return nil
		}
		return errors.New(k.Name + " is wrong")
	})
	if len(s.Cases) != 1 || !s.Cases[0].candidates[0].Portable || len(s.Skipped) != 1 ||
		!strings.Contains(s.Warnings[0], "is wrong") {
		t.Errorf("got cases %v, skipped %v and warnings %q", s.Cases, s.Skipped, s.Warnings)
	}
}

func TestThrottledWindowsAreTakenAgain(t *testing.T) {
	for throttled, want := range map[int]string{
		2:  "throttled 2 windows, which were taken again",
		99: "some samples are too low",
	} {
		synctest.Test(t, func(t *testing.T) {
			takes := 0
			q := quota{
				cpus: 2, period: 100 * time.Millisecond,
				throttles: func() int64 { return int64(min(takes, throttled)) },
			}
			q.run(t.Context(), 1, func() { takes++ })
			if takes != min(throttled+1, maxTakes) || !strings.Contains(q.warnings()[0], want) {
				t.Errorf("%d takes and %q", takes, q.warnings())
			}
		})
	}
}

func TestPacingStaysWithinATightQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := quota{cpus: 0.5, period: 100 * time.Millisecond, throttles: func() int64 { return 0 }}
		var busy []time.Time // the start of each busy millisecond
		for range 30 {
			q.run(t.Context(), 1, func() {
				for range q.longestWindow(1) / time.Millisecond {
					busy = append(busy, time.Now())
					time.Sleep(time.Millisecond)
				}
			})
		}
		for i := range len(busy) - 50 {
			if span := busy[i+50].Sub(busy[i]); span < q.period {
				t.Fatalf("51 ms of work within %v", span)
			}
		}
	})
}

func TestNoiseWarnings(t *testing.T) {
	proc := func(cpu, own string) fstest.MapFS {
		return fstest.MapFS{
			"proc/stat":      {Data: []byte("cpu 0 0 0 0 0 0 0 0\ncpu0 " + cpu + "\ncpu1 " + cpu + "\n")},
			"proc/self/stat": {Data: []byte("7 (a b) R 1 1 1 0 0 0 0 0 0 0 " + own + " 0 0")},
		}
	}
	for want, after := range map[string]fstest.MapFS{
		"":                   proc("900 0 0 100 0 0 0 0", "1800"),
		"took 10%":           proc("900 0 0 0 0 0 0 100", "1800"),
		"kept 0.8 CPUs busy": proc("900 0 0 100 0 0 0 0", "1000"),
	} {
		var n noise
		n.start(proc("0 0 0 0 0 0 0 0", "0"))
		n.observe(time.Second, 0.01)
		if got := strings.Join(n.warnings(after), " "); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestChainsDoTheLoadsThatTheyAreCreditedWith(t *testing.T) {
	nodes := make([]unsafe.Pointer, 960)
	var marks []unsafe.Pointer
	for i := range nodes {
		if nodes[i] = unsafe.Pointer(&nodes[(i+1)%len(nodes)]); i%10 == 0 {
			marks = append(marks, unsafe.Pointer(&nodes[i]))
		}
	}
	c := newChains(marks, 3, 16)
	for range 3 {
		c.Run(1)
	}
	for i, head := range c.heads {
		if head != unsafe.Pointer(&nodes[320*i+16]) {
			t.Errorf("chain %d is not 16 nodes on from a third of the cycle", i)
		}
	}
}

func TestEveryFamilyHasOnePlanner(t *testing.T) {
	var planned []record.Family
	for _, f := range familyPlanners() {
		planned = append(planned, f.family)
	}
	if got, want := slices.Sorted(slices.Values(planned)),
		slices.Sorted(slices.Values(record.Families())); !slices.Equal(got, want) {
		t.Errorf("there are planners for %v, and rows for %v", got, want)
	}
}

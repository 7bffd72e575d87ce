package team

import (
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/ridgeline-go/ridgeline/topology"
)

// paced takes a fixed time per step on the wall clock, however busy the host is.
type paced struct {
	perStep time.Duration
	steps   atomic.Int64
}

func (p *paced) Run(steps int) {
	for start := time.Now(); time.Since(start) < time.Duration(steps)*p.perStep; {
		runtime.Gosched()
	}
	p.steps.Add(int64(steps))
}

func TestOnlyTheWindowCounts(t *testing.T) {
	var team Team
	defer team.Close()
	const warmSteps, window = 5000, 10 * time.Millisecond
	slow, fast := &paced{perStep: 4 * time.Microsecond}, &paced{perStep: time.Microsecond}
	results := team.Measure([]*Job{{CPU: 0, Loop: slow, WarmSteps: warmSteps}, {CPU: 1, Loop: fast}}, 0, window)
	for i, loop := range []*paced{slow, fast} {
		if most := float64(window / loop.perStep); results[i].Steps <= 0 || results[i].Steps > most {
			t.Errorf("worker %d counted %v steps, and the window holds %v at most", i, results[i].Steps, most)
		}
	}
	if uncounted := float64(slow.steps.Load()) - results[0].Steps; uncounted < warmSteps {
		t.Errorf("only %v steps went uncounted", uncounted)
	}
}

func TestPinningIsReportedAsItIs(t *testing.T) {
	var team Team
	defer team.Close()
	const absent = 60_000
	for cpu, want := range map[int]bool{topology.Detect().Allowed[0]: runtime.GOOS == "linux" ||
		runtime.GOOS == "windows", absent: false} {
		result := team.Measure([]*Job{{CPU: cpu, Loop: &paced{perStep: time.Microsecond}}}, 0, time.Millisecond)[0]
		if result.Pinned != want || team.Pinned([]int{cpu}) != want {
			t.Errorf("on CPU %d, pinned is %v", cpu, result.Pinned)
		}
	}
}

func TestReserveRestores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	restore := Reserve(7)
	during := runtime.GOMAXPROCS(0)
	restore()
	if after := runtime.GOMAXPROCS(0); during != 8 || after != 3 {
		t.Errorf("GOMAXPROCS was %d and then %d, want 8 and 3", during, after)
	}
}

func TestMemoryIsAlignedAndNormal(t *testing.T) {
	block, err := Allocate(2*Granule, Placement{})
	if err != nil {
		t.Fatal(err)
	}
	defer block.Free()
	start := unsafe.Pointer(&block.Bytes[0])
	if uintptr(start)%Granule != 0 || len(block.Bytes) != 2*Granule || block.PageSize < 4096 {
		t.Errorf("got %d bytes at %p on pages of %d", len(block.Bytes), start, block.PageSize)
	}
	previous := 0.0
	for i, v := range unsafe.Slice((*float64)(start), len(block.Bytes)/8) {
		if v < 1 || v >= 2 || v == previous {
			t.Fatalf("word %d is %v", i, v)
		}
		previous = v
	}
}

// ticking is a clock kernel, and the time on a coarse timer.
type ticking struct {
	ghz, nanos float64
	tick       time.Duration
}

const tickingCycles = 100

func (c *ticking) Run(steps int)      { c.nanos += 17 + float64(steps*tickingCycles)/c.ghz }
func (c *ticking) now() time.Duration { return time.Duration(c.nanos).Truncate(c.tick) }

func TestTheClockIsTrueOnACoarseTimer(t *testing.T) {
	for width, clock := range map[int]*ticking{4: {ghz: 3.3, tick: 100}, 8: {ghz: 4.4, tick: 42}, 10: {ghz: 5.7, tick: 100}} {
		job := &Job{Clock: &Adds{Loop: clock, PerStep: tickingCycles}, Width: &Adds{Loop: clock, PerStep: width * tickingCycles}}
		job.probe(clock.now, probeTime(clock.tick))
		wrong := 0
		for range 200 {
			p := job.probe(clock.now, probeTime(clock.tick))
			if math.Abs(p.GHz()/clock.ghz-1) > 0.01 || math.Abs(p.Width()/float64(width)-1) > 0.01 {
				wrong++
			}
		}
		if wrong > 20 {
			t.Errorf("at %v GHz and a width of %d, %d of 200 probes are off by over 1%%", clock.ghz, width, wrong)
		}
	}
}

func TestRefillLeavesNoZeros(t *testing.T) {
	block, err := Allocate(Granule, Placement{})
	if err != nil {
		t.Fatal(err)
	}
	defer block.Free()
	const zeroed = 300 << 10
	clear(block.Bytes[:zeroed])
	block.Refill(zeroed)
	if least := slices.Min(unsafe.Slice((*float64)(unsafe.Pointer(&block.Bytes[0])), Granule/8)); least < 1 {
		t.Errorf("a word is %v", least)
	}
}

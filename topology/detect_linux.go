package topology

import (
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
)

func detect() *Host {
	live := process{speedOf: probeSpeed}
	if set := unix.NewCPUSet(cpulist.Limit); unix.SchedGetaffinityDynamic(0, set) == nil {
		for cpu := range cpulist.Limit {
			if set.IsSet(cpu) {
				live.affinity = append(live.affinity, cpu)
			}
		}
	}
	return readLinux(os.DirFS("/"), live)
}

// probeSpeed returns the most steps of integer work that a CPU does in a millisecond, or 0 if it cannot be had.
func probeSpeed(cpu int) int64 {
	// Long enough for a governor to raise the clock.
	const length, steps = 40 * time.Millisecond, 100_000
	speed := make(chan int64)
	go func() {
		runtime.LockOSThread() // and never unlocked, so that the thread ends with its narrow affinity
		only := unix.NewCPUSet(cpulist.Limit)
		only.Set(cpu)
		var most int64
		if unix.SchedSetaffinityDynamic(0, only) == nil {
			for end := time.Now().Add(length); time.Now().Before(end); {
				start := time.Now()
				runtime.KeepAlive(independentWork(steps))
				most = max(most, int64(steps*time.Millisecond/max(1, time.Since(start))))
			}
		}
		speed <- most
	}()
	return <-speed
}

// independentWork has more chains than any core has units, so that its rate shows both width and clock.
//
//go:noinline
func independentWork(steps int) int {
	var a, b, c, d, e, f, g, h int
	for i := range steps {
		a, b, c, d = a+i, b^i, c-i, d|i
		e, f, g, h = e+a, f^b, g-c, h+d
	}
	return e + f + g + h
}

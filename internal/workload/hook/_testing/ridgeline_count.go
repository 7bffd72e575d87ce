// This file runs a benchmark for valgrind, so that what it does only once is neither instrumented nor counted.

package testing

import (
	"fmt"
	"runtime"
)

// rlCount is the runner's request, which package hook's counting.go describes.
var rlCount struct {
	iterations, warmUp, from  int
	skipsSetUp, repeatsWarmUp bool

	// waits says that this call is to be instrumented from a start of its timer.
	waits bool
}

func rlRequestCounting(request string) {
	c := &rlCount
	fmt.Sscan(request, &c.iterations, &c.warmUp, &c.from, &c.skipsSetUp, &c.repeatsWarmUp)
	rlIgnoreChildren()
}

func rlCounts(b *B) bool { return rlCount.iterations > 0 && b.bstate != nil }

// rlInstrument makes one of callgrind's client requests. Either empties its caches.
func rlInstrument(on bool) {
	if rlHeap.counted = on; rlHeap.rate > 0 {
		rlSampleHeap(on)
		return
	}
	const start, stop = 'C'<<24 | 'T'<<16 + 4, 'C'<<24 | 'T'<<16 + 5
	request := [6]uint64{stop}
	if on {
		request[0] = start
	}
	rlAskValgrind(&request)
}

// rlCountStarting comes at the start of a call, and at each start of the timer in it.
func rlCountStarting() {
	if rlCount.waits && rlTimerStarts == rlCount.from {
		rlCount.waits = false
		rlInstrument(true)
		rlCountingBegins()
	}
}

// rlCountLoop stands in for stopOrScaleBLoop, which is first called after one iteration.
func rlCountLoop(b *B) (more bool) {
	c := &rlCount
	done := int(b.loop.n) - 1
	if done == 0 {
		rlInstrument(true)
		rlCountingBegins()
	}
	switch {
	case done < c.warmUp:
		b.loop.n += uint64(c.warmUp)
	case done == c.warmUp:
		b.ResetTimer()
		b.loop.n += uint64(c.iterations)
	default:
		b.StopTimer()
		rlInstrument(false)
		return false
	}
	return true
}

// rlCountCalls follows a b.N function's first call.
func rlCountCalls(b *B) {
	c := &rlCount
	if rlHeap.rate > 0 {
		c.from = rlHeap.lastReset
	}
	call := func(iterations int) {
		if c.skipsSetUp {
			rlInstrument(false)
			c.waits, rlTimerStarts = true, -2 // so that runN's own start is not taken for the call's
		}
		b.runN(iterations)
	}
	rlInstrument(!c.skipsSetUp)
	iterations := c.iterations
	if c.warmUp > 0 {
		call(c.warmUp)
	}
	if c.repeatsWarmUp {
		rlCountedBaseline()
		iterations += c.warmUp
	}
	if !b.failed {
		call(iterations)
	}
	rlInstrument(false)
	b.benchTime = durationOrCountFlag{n: 1} // which has launch run nothing more
}

//go:noinline
func rlCountedBaseline() {}

// rlCountingBegins has callgrind write its counts out, as a start of the timer does.
//
//go:noinline
func rlCountingBegins() { runtime.ReadMemStats(&memStats) }

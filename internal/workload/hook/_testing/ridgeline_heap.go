// This file has the runtime sample allocations in the iterations that would be counted, while the timer runs.

package testing

import "runtime"

var rlHeap struct {
	// rate is 0 unless that is asked for.
	rate    int
	counted bool
	// lastReset numbers the start of the timer that came with the last reset in a call, or after it.
	lastReset int
	decoy     *[32]byte
}

func rlHeapResetting(b *B) {
	rlHeap.lastReset = rlTimerStarts
	if !b.timerOn {
		rlHeap.lastReset++
	}
}

//go:noinline
func rlSampleHeap(timerIsOn bool) {
	rate := 0
	if timerIsOn && rlHeap.counted {
		rate = rlHeap.rate
	}
	if rlHeap.rate > 0 && rate != runtime.MemProfileRate {
		runtime.MemProfileRate = rate
		rlHeap.decoy = new([32]byte) // the first object after a change is always a sample
	}
}

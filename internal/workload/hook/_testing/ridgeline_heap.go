// This file has the runtime sample allocations in the iterations that would be counted, while the timer runs.

package testing

import "runtime"

var rlHeap struct {
	// rate is 0 unless that is asked for.
	rate    int
	counted bool
	decoy   *[32]byte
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

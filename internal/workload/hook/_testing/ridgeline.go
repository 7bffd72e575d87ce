// This file joins package testing in the user's test binary. It holds what the patches
// of package hook call, and hands each call to the mode that the environment asks for.

package testing

import (
	"fmt"
	"os"
	"strconv"
)

// rlParallel is the last benchmark that called RunParallel.
var rlParallel *B

// rlTimerStarts counts those in the call under way.
var rlTimerStarts int

func init() {
	take := func(variable string) string {
		defer os.Unsetenv(variable) // for a benchmark that starts this binary again
		return os.Getenv(variable)
	}
	if request := take("RIDGELINE_COUNTING"); request != "" {
		rlRequestCounting(request)
	}
	rlHeap.rate, _ = strconv.Atoi(take("RIDGELINE_HEAP_RATE"))
	rlProfile.path = take("RIDGELINE_PROFILE")
	if plan := take("RIDGELINE_PROFILE_PLAN"); plan != "" {
		fmt.Sscan(plan, &rlProfile.firstIterations, &rlProfile.brief)
	}
	rlSpreads = take("RIDGELINE_SPREAD") != ""
	if path := take("RIDGELINE_SPANS"); path != "" {
		rlTimed.file, _ = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if layout := take("RIDGELINE_STEPS"); layout != "" {
		rlSteps.layout, _ = strconv.Atoi(layout)
		rlConnect()
	}
}

// rlCall calls the benchmark's function.
func rlCall(b *B) {
	if rlIsStepped(b) {
		rlCallStepped(b)
		return
	}
	rlTimerStarts, rlHeap.lastReset = 0, 0
	rlCountStarting()
	b.benchFunc(b)
}

// rlStarting comes just before the timer starts, or starts again from zero.
func rlStarting(b *B) {
	rlProfileStarting(b)
	rlTimerStarts++
	rlCountStarting()
	rlChunkStarting(b)
	rlSampleHeap(true)
	if rlTimed.file != nil {
		rlTimedStarting()
	}
}

// rlLaunch follows the function's first call, in which a b.Loop has run to its end.
func rlLaunch(b *B) {
	launched := false
	defer func() {
		if !launched { // b.Fatal or b.Skip has ended this goroutine
			b.signal <- true
		}
	}()
	switch {
	case rlIsStepped(b):
		rlStepCalls(b)
	case b.loop.n > 0:
	case rlProfiles(b):
		rlProfileCalls(b)
	case rlCounts(b):
		rlCountCalls(b)
	}
	launched = true
	b.rlUsualLaunch()
}

// rlScaleLoop is asked when a b.Loop has done the iterations that it was given.
func rlScaleLoop(b *B) (more bool) {
	switch {
	case rlIsStepped(b):
		more = rlStepLoop(b)
	case rlProfiles(b):
		more = rlProfileLoop(b)
	case rlCounts(b):
		more = rlCountLoop(b)
	default:
		return b.rlUsualScaleLoop()
	}
	if !more {
		b.benchTime.d = 0 // which has each release end the loop in its own way
		return b.rlUsualScaleLoop()
	}
	if rlScalingCountsAnIteration {
		b.loop.i++
	}
	return true
}

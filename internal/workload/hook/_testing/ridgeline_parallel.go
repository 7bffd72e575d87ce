// This file is for benchmarks with several goroutines.

package testing

import (
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"time"
)

// rlSpreads is asked for in a run that follows no orders.
var rlSpreads bool

// rlSpreading starts each goroutine of a RunParallel on a CPU of its own. Linux can leave two on one CPU for all of a short
// run. They then never meet, and code that shares a word is several times as fast as in the long run of go test.
func rlSpreading(b *B, body func(*PB)) func(*PB) {
	if !rlSpreads && !rlIsStepped(b) || b.N <= 1 {
		return body
	}
	var started atomic.Int32
	return func(pb *PB) {
		if nth := int(started.Add(1)) - 1; nth < runtime.GOMAXPROCS(0) {
			rlMoveToNth(nth)
		}
		body(pb)
	}
}

// rlSetGrain has a counted RunParallel hand out many iterations at a time, as a timed one does. It goes by the run
// before, which under valgrind is one slow iteration, so each would pay for an atomic add that the timed ones lack.
func rlSetGrain(b *B) {
	const handfuls, timeOfOne = 64, 100 * time.Microsecond
	if rlCounts(b) {
		b.previousN, b.previousDuration = b.N/handfuls, timeOfOne
	}
}

// rlTimed tells a sampler outside the process when the timer ran.
var rlTimed struct {
	file  *os.File // nil unless that is asked for
	start int64
}

func rlTimedStarting() { rlTimed.start = rlNanotime() }

func rlTimedStopping(b *B) {
	if rlTimed.file != nil && b.bstate != nil {
		fmt.Fprintln(rlTimed.file, rlTimed.start, rlNanotime())
	}
}

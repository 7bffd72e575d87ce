// This file runs a benchmark for valgrind, so that what it does only once is not counted for each iteration.

package testing

var rlCount struct {
	iterations int // 0 leaves the run to -benchtime
	// restarted says that the function's last call started or reset its timer, as it does to leave its set-up out.
	restarted bool
}

func rlCounts(b *B) bool { return rlCount.iterations > 0 && b.bstate != nil }

// rlCountLoop stands in for stopOrScaleBLoop, and leaves the first iteration out.
func rlCountLoop(b *B) (more bool) {
	if more = b.loop.n == 1; more {
		b.ResetTimer()
		b.loop.n += uint64(rlCount.iterations)
	}
	return more
}

// rlCountCalls follows a b.N function's first call. One whose set-up is timed
// gets a further call of one iteration, whose counts are taken off the last call's.
func rlCountCalls(b *B) {
	n := rlCount.iterations
	if !rlCount.restarted {
		b.runN(1)
		rlCountedBaseline()
		n++
	} else if n == 1 { // for which launch makes no call
		b.runN(1)
	}
	b.benchTime = durationOrCountFlag{n: n}
}

// rlCountedBaseline only shows in the counts.
//
//go:noinline
func rlCountedBaseline() {}

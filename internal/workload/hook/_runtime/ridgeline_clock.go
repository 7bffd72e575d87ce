// This file joins package runtime in a test binary that takes turns. It stops the process's clocks while the runner
// stops the process, so that the benchmark's timer, its sleeps and tickers, and the collector's pacing all skip the pauses.

package runtime

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname
)

// rlClock is a page that the runner shares. Package testing maps it.
//
//go:linkname rlClock testing.rlClock
var rlClock *struct {
	// paused is for how many nanoseconds the runner has kept the process stopped.
	paused atomic.Int64
	// latest is no earlier than any reading of the system's clock. A signal takes a
	// while to arrive, so the runner counts a pause from here, lest time go backwards.
	latest atomic.Int64
}

// rlNoteReading reports false if a pause has come since that total was read.
//
//go:nosplit
func rlNoteReading(now, paused int64) bool {
	const ahead = 10_000 // so that threads seldom write
	for latest := rlClock.latest.Load(); latest < now && !rlClock.latest.CompareAndSwap(latest, now+ahead); {
		latest = rlClock.latest.Load()
	}
	return rlClock.paused.Load() == paused
}

//go:nosplit
func rlNanotime() int64 {
	for rlClock != nil {
		paused := rlClock.paused.Load()
		if now := nanotime1(); rlNoteReading(now, paused) {
			return now - paused
		}
	}
	return nanotime1()
}

func rlTimeNow() (sec int64, nsec int32, mono int64) {
	for rlClock != nil {
		paused := rlClock.paused.Load()
		if sec, nsec, mono = time_now(); rlNoteReading(mono, paused) {
			wall := uint64(sec*1e9 + int64(nsec) - paused)
			return int64(wall / 1e9), int32(wall % 1e9), mono - paused
		}
	}
	return time_now()
}

//go:build !windows

package team

import (
	"runtime"
	"time"
)

// TimerName names the clock that times the windows.
const TimerName = "go_monotonic"

type timer struct{ origin time.Time }

func newTimer() timer { return timer{time.Now()} }

func (t timer) read() time.Duration { return time.Since(t.origin) }

func (timer) tick() time.Duration {
	if runtime.GOARCH == "arm64" {
		return 42 * time.Nanosecond // the 24 MHz of Apple's timer, the slowest in common use
	}
	return time.Nanosecond
}

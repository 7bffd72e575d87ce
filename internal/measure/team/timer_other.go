//go:build !windows

package team

import "time"

// TimerName names the clock that times the windows.
const TimerName = "go_monotonic"

type timer struct{ origin time.Time }

func newTimer() timer { return timer{time.Now()} }

func (t timer) read() time.Duration { return time.Since(t.origin) }

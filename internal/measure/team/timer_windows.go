package team

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// TimerName names the clock that times the windows. Go's own ticks only every
// half millisecond or more on Windows.
const TimerName = "QueryPerformanceCounter"

type timer struct {
	counter      *windows.LazyProc
	origin       int64
	nanosPerTick float64
}

func newTimer() timer {
	t := timer{counter: kernel32("QueryPerformanceCounter")}
	t.origin = query(t.counter)
	t.nanosPerTick = 1e9 / float64(query(kernel32("QueryPerformanceFrequency")))
	return t
}

func (t timer) read() time.Duration {
	return time.Duration(float64(query(t.counter)-t.origin) * t.nanosPerTick)
}

// query calls a function that cannot fail on any Windows that Go supports.
func query(proc *windows.LazyProc) (value int64) {
	_, _, _ = proc.Call(uintptr(unsafe.Pointer(&value)))
	return value
}

func (t timer) tick() time.Duration { return time.Duration(t.nanosPerTick) }

//go:build unix

package testing

import (
	"os"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

func rlUsageNow() rlUsage {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return rlUsage{
		time.Duration(usage.Utime.Nano()), time.Duration(usage.Stime.Nano()),
		int64(usage.Minflt + usage.Majflt), int64(usage.Nivcsw),
	}
}

// rlPaused is how long the runner has kept this process stopped, in a page that both share.
var rlPaused *atomic.Int64

// rlConnect takes over the files that the runner has passed on.
func rlConnect() {
	const reports, orders, pauses = 3, 4, 5
	page, err := syscall.Mmap(pauses, 0, 8, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return // a program in between has closed them, so the benchmarks run as usual
	}
	syscall.Close(pauses)
	syscall.CloseOnExec(reports)
	syscall.CloseOnExec(orders)
	rlPaused = (*atomic.Int64)(unsafe.Pointer(&page[0]))
	rlSteps.reports, rlSteps.orders = os.NewFile(reports, "reports"), os.NewFile(orders, "orders")
	rlScatterHeap()
}

// rlNow stands still while the process does.
func rlNow() time.Time {
	for rlPaused != nil {
		before, now := rlPaused.Load(), time.Now()
		if rlPaused.Load() == before {
			return now.Add(-time.Duration(before))
		}
	}
	return time.Now()
}

func rlClockNow() highPrecisionTime { return highPrecisionTime{now: rlNow()} }

func rlClockSince(start highPrecisionTime) time.Duration { return rlNow().Sub(start.now) }

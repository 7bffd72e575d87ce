//go:build unix

package testing

import (
	"os"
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

// rlClock is the page by which package runtime, if it is patched too, leaves the pauses out of its clocks.
//
//go:linkname rlClock
var rlClock unsafe.Pointer

// rlConnect takes over the files that the runner has passed on.
func rlConnect() {
	const reports, orders, pauses = 3, 4, 5
	page, err := syscall.Mmap(pauses, 0, 16, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return // a program in between has closed them, so the benchmarks run as usual
	}
	syscall.Close(pauses)
	syscall.CloseOnExec(reports)
	syscall.CloseOnExec(orders)
	rlClock = unsafe.Pointer(&page[0])
	rlSteps.reports, rlSteps.orders = os.NewFile(reports, "reports"), os.NewFile(orders, "orders")
	rlScatterHeap()
}

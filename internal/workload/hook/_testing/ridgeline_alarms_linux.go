// This file has the profiler's signal sent more often than the kernel ticks.

package testing

import (
	"os"
	"strconv"
	"syscall"
	"time"
	"unsafe"
)

// rlTick returns the time between two of the kernel's, or 0.
func rlTick() time.Duration {
	const monotonicCoarse = 6
	var tick syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETRES, monotonicCoarse, uintptr(unsafe.Pointer(&tick)), 0)
	return time.Duration(tick.Nano())
}

// rlAlarms has a perf event for each thread, which sends it SIGPROF each time that it has had some CPU time. A nil one does nothing.
type rlAlarms map[int]int

// rlNewAlarms returns nil where the process may not sample its time in the kernel, as at the usual perf_event_paranoid.
func rlNewAlarms() rlAlarms {
	a := rlAlarms{}
	if !a.setOn(syscall.Getpid()) {
		a.close()
		return nil
	}
	a.setOnNewThreads()
	return a
}

// setOnNewThreads misses one that ends soon.
func (a rlAlarms) setOnNewThreads() {
	if a == nil {
		return
	}
	threads, _ := os.ReadDir("/proc/self/task")
	for _, entry := range threads {
		thread, _ := strconv.Atoi(entry.Name())
		if _, has := a[thread]; !has {
			a.setOn(thread)
		}
	}
}

func (a rlAlarms) setOn(thread int) bool {
	const software, cpuClock, closeOnExec, toThread = 1, 0, 8, 0
	attributes := struct {
		kind, size     uint32
		config, period uint64
		rest           [5]uint64
	}{kind: software, size: 64, config: cpuClock, period: uint64(rlAlarmPeriod)}
	anyCPU, noGroup := ^uintptr(0), ^uintptr(0)
	file, _, err := syscall.RawSyscall6(syscall.SYS_PERF_EVENT_OPEN,
		uintptr(unsafe.Pointer(&attributes)), uintptr(thread), anyCPU, noGroup, closeOnExec, 0)
	if err != 0 {
		return false
	}
	a[thread] = int(file)
	set := func(what, to uintptr) bool {
		_, _, err := syscall.RawSyscall(syscall.SYS_FCNTL, file, what, to)
		return err == 0
	}
	owner := [2]int32{toThread, int32(thread)}
	_, _, err = syscall.RawSyscall(syscall.SYS_FCNTL, file, syscall.F_SETOWN_EX, uintptr(unsafe.Pointer(&owner)))
	return err == 0 && set(syscall.F_SETSIG, uintptr(syscall.SIGPROF)) && set(syscall.F_SETFL, syscall.O_ASYNC)
}

func (a rlAlarms) close() {
	for _, file := range a {
		syscall.Close(file)
	}
}

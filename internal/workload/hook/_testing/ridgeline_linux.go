package testing

import (
	"runtime"
	"syscall"
	"unsafe"
)

// rlCPUs is a mask of them.
type rlCPUs [16]uint64

func (c *rlCPUs) has(cpu int) bool { return c[cpu/64]>>(cpu%64)&1 != 0 }

// rlMoveTo puts this thread on the CPU that a function chooses, unless that is -1, and leaves it free to run anywhere again.
func rlMoveTo(choose func(here int, allowed rlCPUs) int) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var here uint32
	var allowed, only rlCPUs
	affinity := func(call uintptr, mask *rlCPUs) bool {
		_, _, err := syscall.RawSyscall(call, 0, unsafe.Sizeof(*mask), uintptr(unsafe.Pointer(mask)))
		return err == 0
	}
	_, _, err := syscall.RawSyscall(rlLinuxGetCPU, uintptr(unsafe.Pointer(&here)), 0, 0)
	if err != 0 || !affinity(syscall.SYS_SCHED_GETAFFINITY, &allowed) {
		return
	}
	if cpu := choose(int(here), allowed); cpu >= 0 && cpu != int(here) {
		only[cpu/64] = 1 << (cpu % 64)
		affinity(syscall.SYS_SCHED_SETAFFINITY, &only)
		affinity(syscall.SYS_SCHED_SETAFFINITY, &allowed)
	}
}

// rlMove takes the next CPU, whose sibling may be at rest. It keeps to a group of four, which seldom spans two caches or two kinds of core.
func rlMove() {
	rlMoveTo(func(here int, allowed rlCPUs) int {
		const group = 4
		for step := 1; step < group; step++ {
			if next := here - here%group + (here+step)%group; allowed.has(next) {
				return next
			}
		}
		return -1
	})
}

// rlMoveToNth leaves a thread where it is if there are CPUs to spare, among which the kernel chooses better.
func rlMoveToNth(nth int) {
	procs := runtime.GOMAXPROCS(0)
	rlMoveTo(func(_ int, allowed rlCPUs) int {
		chosen, count := -1, 0
		for cpu := range 64 * len(allowed) {
			if allowed.has(cpu) {
				if count == nth {
					chosen = cpu
				}
				count++
			}
		}
		if count != procs {
			return -1
		}
		return chosen
	})
}

// rlIgnoreChildren takes off the handler of SIGCHLD, which Go only ignores. callgrind aborts when that handler returns.
func rlIgnoreChildren() {
	var byDefault [4]uint64
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGCHLD), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
}

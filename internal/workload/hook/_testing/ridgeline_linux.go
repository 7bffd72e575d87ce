package testing

import (
	"runtime"
	"syscall"
	"unsafe"
)

// rlMove puts this thread on the next CPU, whose sibling may be at rest, and leaves it free to run
// anywhere again. It keeps to a group of four, which seldom spans two caches or two kinds of core.
func rlMove() {
	const group = 4
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var here uint32
	var allowed, only [16]uint64
	affinity := func(call uintptr, mask *[16]uint64) bool {
		_, _, err := syscall.RawSyscall(call, 0, unsafe.Sizeof(*mask), uintptr(unsafe.Pointer(mask)))
		return err == 0
	}
	_, _, err := syscall.RawSyscall(rlLinuxGetCPU, uintptr(unsafe.Pointer(&here)), 0, 0)
	if err != 0 || !affinity(syscall.SYS_SCHED_GETAFFINITY, &allowed) {
		return
	}
	for step := uint32(1); step < group; step++ {
		next := here - here%group + (here+step)%group
		if word, bit := next/64, uint64(1)<<(next%64); allowed[word]&bit != 0 {
			only[word] = bit
			affinity(syscall.SYS_SCHED_SETAFFINITY, &only)
			affinity(syscall.SYS_SCHED_SETAFFINITY, &allowed)
			return
		}
	}
}

// rlIgnoreChildren takes off the handler of SIGCHLD, which Go only ignores. callgrind aborts when that handler returns.
func rlIgnoreChildren() {
	var byDefault [4]uint64
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGCHLD), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
}

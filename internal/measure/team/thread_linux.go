package team

import (
	"math/bits"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
)

// pin binds the calling thread to cpu.
func pin(cpu int) (unpin func() bool, ok bool) {
	before, only := unix.NewCPUSet(cpulist.Limit), unix.NewCPUSet(cpulist.Limit)
	only.Set(cpu)
	if unix.SchedGetaffinityDynamic(0, before) != nil || unix.SchedSetaffinityDynamic(0, only) != nil {
		return func() bool { return true }, false
	}
	return func() bool { return unix.SchedSetaffinityDynamic(0, before) == nil }, isPinned(cpu)
}

// isPinned asks again each time, since a container runtime can rewrite the
// affinity and a sandbox can accept it without obeying.
func isPinned(cpu int) bool {
	var words [cpulist.Limit / 32]uint32
	size, _, errno := unix.RawSyscall(unix.SYS_SCHED_GETAFFINITY, 0, unsafe.Sizeof(words),
		uintptr(unsafe.Pointer(&words)))
	allowed := 0
	for _, word := range words[:min(size/4, uintptr(len(words)))] {
		allowed += bits.OnesCount32(word)
	}
	var current uint32
	_, _, errno2 := unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&current)), 0, 0)
	return errno == 0 && errno2 == 0 && allowed == 1 && int(current) == cpu
}

// threadTime returns the calling thread's CPU time, or -1.
func threadTime() time.Duration {
	var t unix.Timespec
	if unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) != nil {
		return -1
	}
	return time.Duration(t.Nano())
}

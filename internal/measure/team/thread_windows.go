package team

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const cpusPerGroup = 64 // as package topology numbers them

// groupAffinity is GROUP_AFFINITY.
type groupAffinity struct {
	mask  uintptr
	group uint16
	_     [3]uint16
}

func kernel32(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc(name)
}

func pin(cpu int) (unpin func() bool, ok bool) {
	set := func(to, previous *groupAffinity) bool {
		ok, _, _ := kernel32("SetThreadGroupAffinity").Call(uintptr(windows.CurrentThread()),
			uintptr(unsafe.Pointer(to)), uintptr(unsafe.Pointer(previous)))
		return ok != 0
	}
	var before groupAffinity
	if !set(&groupAffinity{mask: 1 << (cpu % cpusPerGroup), group: uint16(cpu / cpusPerGroup)}, &before) {
		return func() bool { return true }, false
	}
	return func() bool { return set(&before, nil) }, isPinned(cpu)
}

func isPinned(cpu int) bool {
	var current struct { // PROCESSOR_NUMBER
		group     uint16
		number, _ uint8
	}
	_, _, _ = kernel32("GetCurrentProcessorNumberEx").Call(uintptr(unsafe.Pointer(&current))) // returns nothing
	return int(current.group)*cpusPerGroup+int(current.number) == cpu
}

// threadTime is unknown: Windows counts it in ticks of 15 ms.
func threadTime() time.Duration { return -1 }

//go:build amd64 || arm64

package topology

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

func detect() *Host {
	const relationAll = 0xFFFF
	kernel32 := windows.NewLazySystemDLL("kernel32.dll")
	information := kernel32.NewProc("GetLogicalProcessorInformationEx")
	var size uint32
	_, _, _ = information.Call(relationAll, 0, uintptr(unsafe.Pointer(&size))) // fails, and gives the size
	data := make([]byte, size+1)
	if ok, _, _ := information.Call(relationAll, uintptr(unsafe.Pointer(&data[0])),
		uintptr(unsafe.Pointer(&size))); ok == 0 {
		return &Host{}
	}
	h := fromProcessorInformation(data[:size])

	// A mask speaks of one group only, so it is used only where there is one.
	var process, system uintptr
	ok, _, _ := kernel32.NewProc("GetProcessAffinityMask").Call(uintptr(windows.CurrentProcess()),
		uintptr(unsafe.Pointer(&process)), uintptr(unsafe.Pointer(&system)))
	if ok != 0 && process != 0 && len(h.Allowed) > 0 && slices.Max(h.Allowed) < cpusPerGroup {
		h.Allowed = slices.DeleteFunc(h.Allowed, func(cpu int) bool { return process>>cpu&1 == 0 })
	}
	memory := struct { // MEMORYSTATUSEX
		length, load     uint32
		total, available uint64
		_                [5]uint64
	}{length: 64}
	if ok, _, _ := kernel32.NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&memory))); ok != 0 {
		h.AvailableMemory = int64(memory.available)
	}
	return h
}

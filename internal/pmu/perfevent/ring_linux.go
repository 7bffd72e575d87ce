package perfevent

import (
	"encoding/binary"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ring is the buffer in which the kernel leaves one event's reports.
type ring []byte

// mapRing takes a power of two of pages.
func mapRing(fd, pages int) (ring, error) {
	return unix.Mmap(fd, 0, (1+pages)*os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

// take empties the buffer.
func (r ring) take() reports {
	control, data := (*unix.PerfEventMmapPage)(unsafe.Pointer(&r[0])), r[os.Getpagesize():]
	head := atomic.LoadUint64(&control.Data_head)
	pending := make([]byte, head-control.Data_tail)
	wrapped := copy(pending, data[control.Data_tail%uint64(len(data)):])
	copy(pending[wrapped:], data)
	atomic.StoreUint64(&control.Data_tail, head)
	return pending
}

// reports is what a ring held.
type reports []byte

// leastBody is the length of the shortest report that is asked for.
const leastBody = 16

// each yields their kinds and their bodies.
func (data reports) each(yield func(kind uint32, body []byte) bool) {
	const header = 8
	for len(data) >= header {
		size := int(binary.NativeEndian.Uint16(data[6:]))
		if size < header+leastBody || size > len(data) || !yield(binary.NativeEndian.Uint32(data), data[header:size]) {
			return
		}
		data = data[size:]
	}
}

// uninherited is an event to open beside those that a command inherits. If a child inherits every event,
// the kernel may swap its set with its parent's, and the child's reports are then lost.
func uninherited() *unix.PerfEventAttr {
	return &unix.PerfEventAttr{
		Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_DUMMY, Size: uint32(unsafe.Sizeof(unix.PerfEventAttr{})),
		Bits: unix.PerfBitExcludeKernel,
	}
}

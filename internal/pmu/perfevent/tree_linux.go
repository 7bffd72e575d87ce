package perfevent

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"os"
	"slices"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// ringPages holds the reports of about a thousand processes, within what an ordinary user may lock.
const ringPages = 64

// Tree has the kernel report each fork, exec and exit, so that even a process
// too brief for any polling is seen.
type Tree struct {
	session *Session
	rings   [][]byte
	fds     []int
	records []taskRecord
}

// taskRecord is one of the kernel's reports.
type taskRecord struct {
	kind             uint32
	pid, parent, tid int
	time             uint64
	name             string
	nanos            uint64 // a thread's time on one CPU
}

// WatchTree follows the children of the calling thread from their exec on. It returns nil if it cannot.
func (s *Session) WatchTree(cpus []int) *Tree {
	t := &Tree{session: s}
	// If a child inherits every event, the kernel may swap its set with this
	// thread's, and the child then exits without reporting its time.
	private := unix.PerfEventAttr{
		Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_DUMMY,
		Size: uint32(unsafe.Sizeof(unix.PerfEventAttr{})),
	}
	if fd, err := s.openAttr(&private, 0, -1, -1); err == nil {
		t.fds = append(t.fds, fd)
	}
	for _, cpu := range cpus {
		attr := unix.PerfEventAttr{
			Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_TASK_CLOCK, Sample_type: unix.PERF_SAMPLE_TIME,
			Bits: unix.PerfBitDisabled | unix.PerfBitEnableOnExec | unix.PerfBitInherit | unix.PerfBitInheritStat |
				unix.PerfBitTask | unix.PerfBitComm | unix.PerfBitSampleIDAll,
		}
		attr.Size = uint32(unsafe.Sizeof(attr))
		fd, err := s.openAttr(&attr, 0, cpu, -1)
		var ring []byte
		if err == nil {
			t.fds = append(t.fds, fd)
			ring, err = unix.Mmap(fd, 0, (1+ringPages)*os.Getpagesize(),
				unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		}
		if err != nil {
			s.notef("There is no process tree, which needs perf_event_open and a buffer for each CPU: %v.", err)
			t.close()
			return nil
		}
		t.rings = append(t.rings, ring)
	}
	return t
}

func (t *Tree) close() {
	for _, ring := range t.rings {
		_ = unix.Munmap(ring)
	}
	for _, fd := range t.fds {
		_ = unix.Close(fd)
	}
}

// Drain empties the kernel's buffers. Call it often, or reports are lost.
func (t *Tree) Drain() {
	for _, ring := range t.rings {
		control, data := (*unix.PerfEventMmapPage)(unsafe.Pointer(&ring[0])), ring[os.Getpagesize():]
		head := atomic.LoadUint64(&control.Data_head)
		pending := make([]byte, head-control.Data_tail)
		wrapped := copy(pending, data[control.Data_tail%uint64(len(data)):])
		copy(pending[wrapped:], data)
		atomic.StoreUint64(&control.Data_tail, head)
		t.parse(pending)
	}
}

func (t *Tree) parse(data []byte) {
	const header, shortest = 8, 24
	order := binary.NativeEndian
	for len(data) >= header {
		size := int(order.Uint16(data[6:]))
		if size < shortest || size > len(data) {
			return
		}
		body := data[header:size]
		r := taskRecord{
			kind: order.Uint32(data), pid: int(order.Uint32(body)),
			tid: int(order.Uint32(body[4:])), time: order.Uint64(body[len(body)-8:]),
		}
		switch r.kind {
		case unix.PERF_RECORD_FORK, unix.PERF_RECORD_EXIT:
			r.parent, r.tid = r.tid, int(order.Uint32(body[8:]))
		case unix.PERF_RECORD_COMM:
			name, _, _ := bytes.Cut(body[8:], []byte{0})
			r.name = string(name)
		case unix.PERF_RECORD_READ:
			r.nanos = order.Uint64(body[8:])
		case unix.PERF_RECORD_LOST:
			t.session.notef("Processes started faster than they could be recorded, so the tree is incomplete.")
		}
		t.records, data = append(t.records, r), data[size:]
	}
}

// Finish returns the tree under the command's process, and closes the buffers.
func (t *Tree) Finish(root int) []*topdown.Process {
	t.Drain()
	t.close()
	slices.SortStableFunc(t.records, func(a, b taskRecord) int { return cmp.Compare(a.time, b.time) })
	top := &topdown.Process{PID: root}
	live, started := map[int]*topdown.Process{root: top}, map[int]uint64{}
	for _, r := range t.records {
		p := live[r.pid]
		switch leader := r.pid == r.tid; {
		case r.kind == unix.PERF_RECORD_FORK && leader && live[r.parent] != nil:
			parent := live[r.parent]
			live[r.pid], started[r.pid] = &topdown.Process{PID: r.pid, Name: parent.Name}, r.time
			parent.Children = append(parent.Children, live[r.pid])
		case p == nil:
		case r.kind == unix.PERF_RECORD_COMM && leader:
			p.Name, started[r.pid] = r.name, cmp.Or(started[r.pid], r.time)
		case r.kind == unix.PERF_RECORD_READ:
			p.CPU = new(*cmp.Or(p.CPU, new(0.0)) + float64(r.nanos)/1e9)
		case r.kind == unix.PERF_RECORD_EXIT && started[r.pid] > 0 && (leader || p.Elapsed != nil):
			p.Elapsed = new(float64(r.time-started[r.pid]) / 1e9)
		}
	}
	return []*topdown.Process{top}
}

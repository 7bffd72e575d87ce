package perfevent

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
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
	rings   []ring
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
	if fd, err := s.openAttr(uninherited(), 0, -1, -1); err == nil {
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
		var buffer ring
		if err == nil {
			t.fds = append(t.fds, fd)
			buffer, err = mapRing(fd, ringPages)
		}
		if err != nil {
			s.notef("There is no process tree, which needs perf_event_open and a buffer for each CPU: %v.", err)
			t.close()
			return nil
		}
		t.rings = append(t.rings, buffer)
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
		t.parse(ring.take())
	}
}

func (t *Tree) parse(data reports) {
	order := binary.NativeEndian
	for kind, body := range data.each {
		r := taskRecord{
			kind: kind, pid: int(order.Uint32(body)),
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
		t.records = append(t.records, r)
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

package perfevent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// System is the system calls and the files that counting needs.
type System struct {
	Root  fs.FS
	Open  func(attr *unix.PerfEventAttr, pid, cpu, group, flags int) (fd int, err error)
	Read  func(fd int, buffer []byte) (int, error)
	Close func(fd int) error
}

// Live returns the real ones.
func Live() System { return System{os.DirFS("/"), unix.PerfEventOpen, unix.Read, unix.Close} }

// Request says what to count, and in whom.
type Request struct {
	Groups []Group // none for a summary of what the host has
	// Threads are counted from now on, with whatever they start. With none, counting
	// starts when a child of the calling thread, which must be locked, calls exec.
	Threads []int
	// CPUs, unless nil, are counted apart.
	CPUs []int
}

// Session is a set of open counters.
type Session struct {
	onMetal bool // it is known not to be a virtual machine, which Arm does not say
	*plan
	system   System
	counters []counter
	userOnly bool
}

type counter struct {
	set  *set
	name topdown.Event
	cpu  int
	fd   int    // -1 if it could not be opened
	why  string // in that case
}

// Open opens what it can. Notes says why the rest is missing.
func Open(system System, request Request) *Session {
	s := &Session{plan: newPlan(system.Root, request.Groups, request.CPUs != nil), system: system}
	cpuinfo := text(system.Root, "proc/cpuinfo")
	s.onMetal = strings.Contains(cpuinfo, "vendor_id") && !strings.Contains(cpuinfo, " hypervisor")
	threads, cpus := request.Threads, request.CPUs
	if threads == nil {
		threads = []int{0}
	}
	if cpus == nil {
		cpus = []int{-1}
	}
	for i := range s.sets {
		set := &s.sets[i]
		for _, cpu := range set.cpus {
			s.openSet(set, -1, cpu, false)
		}
		for _, thread := range threads {
			for _, cpu := range cpus {
				if set.cpus == nil && (cpu < 0 || set.own == nil || slices.Contains(set.own, cpu)) {
					s.openSet(set, thread, cpu, request.Threads == nil)
				}
			}
		}
	}
	return s
}

func (s *Session) openSet(set *set, pid, cpu int, onExec bool) {
	leader := -1
	for _, m := range set.members {
		fd, err := s.open(set, m, pid, cpu, leader, onExec)
		// A VM may have fewer counters than its CPU, and then the event can still count alone.
		if errors.Is(err, unix.EINVAL) && leader >= 0 {
			fd, err = s.open(set, m, pid, cpu, -1, onExec)
		}
		c := counter{set: set, name: m.name, cpu: cpu, fd: fd}
		switch {
		case errors.Is(err, unix.ESRCH): // the thread has ended
			continue
		case err != nil:
			c.fd, c.why = -1, s.explain(err, pid < 0)
		case s.userOnly && (m.name == topdown.Switches || m.name == topdown.Migrations):
			// These happen in the kernel, so they would count 0.
			_ = s.system.Close(fd)
			c.fd, c.why = -1, "not permitted"
		case leader < 0:
			leader = fd
		}
		s.counters = append(s.counters, c)
	}
}

func (s *Session) open(set *set, m member, pid, cpu, leader int, onExec bool) (int, error) {
	attr := unix.PerfEventAttr{
		Type: m.pmuType, Config: m.config[0], Ext1: m.config[1], Ext2: m.config[2],
		Read_format: unix.PERF_FORMAT_TOTAL_TIME_ENABLED | unix.PERF_FORMAT_TOTAL_TIME_RUNNING,
	}
	attr.Size = uint32(unsafe.Sizeof(attr))
	if pid >= 0 {
		attr.Bits |= unix.PerfBitInherit
	}
	if leader < 0 && onExec {
		attr.Bits |= unix.PerfBitDisabled | unix.PerfBitEnableOnExec
	}
	if set.anchor {
		attr.Bits |= unix.PerfBitPinned
	}
	return s.openAttr(&attr, pid, cpu, leader)
}

// openAttr falls back, once and for all, to counting user space alone.
func (s *Session) openAttr(attr *unix.PerfEventAttr, pid, cpu, leader int) (int, error) {
	if !s.userOnly || pid < 0 {
		fd, err := s.system.Open(attr, pid, cpu, leader, unix.PERF_FLAG_FD_CLOEXEC)
		if !errors.Is(err, unix.EACCES) || pid < 0 {
			return fd, err
		}
	}
	attr.Bits |= unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv
	fd, err := s.system.Open(attr, pid, cpu, leader, unix.PERF_FLAG_FD_CLOEXEC)
	if err == nil && !s.userOnly {
		s.userOnly = true
		s.notef("Only user space is counted, and so no switches or migrations, "+
			"because kernel.perf_event_paranoid is %s; 1 would allow the rest.", s.paranoia())
	}
	return fd, err
}

func (s *Session) paranoia() string { return text(s.root, "proc/sys/kernel/perf_event_paranoid") }

// explain adds a note that says what would help, and returns a word for the table.
func (s *Session) explain(err error, wholeMachine bool) string {
	filtered := strings.Contains(text(s.root, "proc/self/status"), "Seccomp:\t2")
	switch {
	case (errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS)) && filtered:
		s.notef("A seccomp filter blocks perf_event_open, as in most containers: " +
			"run the container with --cap-add PERFMON, or with a profile that allows the call.")
	case errors.Is(err, unix.ENOSYS):
		s.notef("This kernel or sandbox has no perf_event_open.")
	case errors.Is(err, fs.ErrPermission) && wholeMachine:
		s.notef("Counters outside the cores need kernel.perf_event_paranoid at 0 or less (it is %s), or CAP_PERFMON.",
			s.paranoia())
	case errors.Is(err, fs.ErrPermission):
		s.notef("kernel.perf_event_paranoid is %s, which forbids counting: "+
			"`sysctl kernel.perf_event_paranoid=2` allows it for one's own processes.", s.paranoia())
	case errors.Is(err, unix.EMFILE):
		s.notef("There are too many counters for the limit on open files: raise `ulimit -n`, or ask for fewer groups.")
		return "not opened"
	default:
		s.notef("The kernel refused some events (%v); a hypervisor may hide them.", err)
		return "not supported"
	}
	return "not permitted"
}

// Notes says, once each, why something is missing and what would help.
func (s *Session) Notes() []string { return s.notes }

// Pipeline returns what the top-down formulas need to know of this CPU.
func (s *Session) Pipeline() topdown.Pipeline { return s.pipeline }

// Close closes the counters.
func (s *Session) Close() {
	for _, c := range s.counters {
		if c.fd >= 0 {
			_ = s.system.Close(c.fd) // nothing was written
		}
	}
	s.counters = nil
}

func cpuLabel(cpu int) string { return fmt.Sprint("CPU", cpu) }

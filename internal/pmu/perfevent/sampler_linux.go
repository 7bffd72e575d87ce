package perfevent

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const faultPeriod = 67

// Sample calls run, which starts a command and returns once that has ended. It needs no
// counters and no privileges, since it looks only at user mode. If it is refused, run is not called.
func Sample(cpus []int, run func() (pid int)) (stacks *Stacks, err error) {
	s := &sampler{processes: map[int]*process{}, period: SamplePeriod}
	err = s.around(cpus, run, func(root int) { stacks = s.stacksOf(root) })
	return stacks, err
}

// around samples a run, and then calls read with its process.
func (s *sampler) around(cpus []int, run func() (pid int), read func(root int)) error {
	done := make(chan error)
	go func() {
		// A child inherits the events of the thread that forks it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer s.close()
		if err := s.open(cpus); err != nil {
			done <- refusal(err)
			return
		}
		read(s.drainDuring(cpus, run))
		done <- nil
	}()
	return <-done
}

var errNoBuffer = errors.New("the kernel gave no memory for the samples")

func refusal(err error) error {
	if errors.Is(err, errNoBuffer) {
		return err
	}
	if !errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("perf_event_open failed: %w", err)
	}
	level, _ := os.ReadFile("/proc/sys/kernel/perf_event_paranoid")
	return fmt.Errorf("perf_event_open was refused. It needs a kernel.perf_event_paranoid of 2 or less (it is %s), "+
		"and in a container a seccomp profile that allows it", strings.TrimSpace(string(level)))
}

type sampler struct {
	period time.Duration
	// registers is the mask of those to sample, or 0 for stacks and page faults.
	registers uint64

	fds             []int
	running, faults []ring
	processes       map[int]*process
	lost            int
}

func (s *sampler) open(cpus []int) error {
	const reportsMappings = unix.PerfBitMmap | unix.PerfBitComm | unix.PerfBitTask
	if fd, err := unix.PerfEventOpen(uninherited(), 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC); err == nil {
		s.fds = append(s.fds, fd)
	}
	for _, cpu := range cpus {
		// An ordinary user may lock 512 KiB and a page for each CPU, and each ring takes a page more than its size.
		running, err := s.openRing(cpu, unix.PERF_COUNT_SW_CPU_CLOCK, uint64(s.period), reportsMappings, 256<<10)
		if err != nil {
			return err
		}
		s.running = append(s.running, running)
		if s.registers != 0 {
			continue
		}
		faults, err := s.openRing(cpu, unix.PERF_COUNT_SW_PAGE_FAULTS, faultPeriod, 0, 128<<10)
		if err != nil {
			return err
		}
		s.faults = append(s.faults, faults)
	}
	return nil
}

func (s *sampler) openRing(cpu int, event, period, bits uint64, bytes int) (ring, error) {
	attr := unix.PerfEventAttr{
		Type: unix.PERF_TYPE_SOFTWARE, Config: event, Sample: period,
		Sample_type: unix.PERF_SAMPLE_TID | unix.PERF_SAMPLE_TIME | unix.PERF_SAMPLE_CALLCHAIN,
		Bits: bits | unix.PerfBitDisabled | unix.PerfBitEnableOnExec | unix.PerfBitInherit | unix.PerfBitSampleIDAll |
			unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv | unix.PerfBitExcludeCallchainKernel,
	}
	if s.registers != 0 {
		askForRegisters(&attr, s.registers)
	}
	attr.Size = uint32(unsafe.Sizeof(attr))
	fd, err := unix.PerfEventOpen(&attr, 0, cpu, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	s.fds = append(s.fds, fd)
	r, err := mapRing(fd, max(1, bytes/os.Getpagesize()))
	if err != nil {
		return nil, fmt.Errorf("%w (%w): raise kernel.perf_event_mlock_kb or `ulimit -l`", errNoBuffer, err)
	}
	return r, nil
}

func (s *sampler) close() {
	for _, r := range append(s.running, s.faults...) {
		_ = unix.Munmap(r)
	}
	for _, fd := range s.fds {
		_ = unix.Close(fd)
	}
}

func (s *sampler) drainDuring(cpus []int, run func() (pid int)) (pid int) {
	const pause = 50 * time.Millisecond
	ended, drained := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(drained)
		for last := false; !last; {
			select {
			case <-ended:
				last = true
			case <-time.After(pause):
			}
			for i, r := range s.running {
				s.add(r.take(), cpus[i], false)
			}
			for i, r := range s.faults {
				s.add(r.take(), cpus[i], true)
			}
		}
	}()
	pid = run()
	close(ended)
	<-drained
	return pid
}

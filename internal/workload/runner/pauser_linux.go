package runner

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

const canPause = true

// pauser stops and continues a process with its children, and tells the hook for how long.
type pauser struct {
	process.Running
	page    []byte
	stopped int64 // when, or 0 while it runs
	thread  int   // the one that was at work last
	// resident is the bytes of memory that the process held when it was last looked at.
	resident int64
}

// sharePage returns the file in which the hook finds the total of the pauses.
func (p *pauser) sharePage(dir string) (*os.File, error) {
	file, err := newPage(dir)
	if err != nil {
		return nil, err
	}
	p.page, err = unix.Mmap(int(file.Fd()), 0, pageBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return file, err
}

func (p *pauser) close() {
	if p.page != nil {
		_ = unix.Munmap(p.page)
	}
}

func monotonicNow() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every kernel has it
	return now.Nano()
}

func (p *pauser) pause() {
	p.stopped = monotonicNow()
	// Any other thread would have to wake before it could stop the one at work. A process that has ended shows in its exit.
	_ = unix.Tgkill(p.PID, p.thread, unix.SIGSTOP)
	_ = unix.Kill(-p.Group, unix.SIGSTOP)
}

// resume wakes the thread that was at work on a CPU, counted from 1, and leaves it free to run anywhere again.
func (p *pauser) resume(cpu int) {
	if p.stopped == 0 {
		return
	}
	var allowed, only unix.CPUSet
	if cpu > 0 && p.thread > 0 && unix.SchedGetaffinity(p.thread, &allowed) == nil && allowed.IsSet(cpu-1) {
		only.Set(cpu - 1)
		if unix.SchedSetaffinity(p.thread, &only) == nil {
			defer func() { _ = unix.SchedSetaffinity(p.thread, &allowed) }()
		}
	}
	(*hook.Clock)(unsafe.Pointer(&p.page[0])).AddPause(p.stopped, monotonicNow())
	p.stopped = 0
	_ = unix.Kill(-p.Group, unix.SIGCONT)
}

// look reports whether any thread is running or ready to, and on which CPU.
func (p *pauser) look() (cpu int, works bool) {
	if p.page == nil { // without the hook it must never be paused, nor seem stuck
		return -1, true
	}
	if cpu, works = p.lookAt(p.thread); works {
		return cpu, true
	}
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", p.PID))
	for _, entry := range threads {
		thread, _ := strconv.Atoi(entry.Name())
		if cpu, works = p.lookAt(thread); works {
			p.thread = thread
			return cpu, true
		}
	}
	return 0, false
}

func (p *pauser) lookAt(thread int) (cpu int, works bool) {
	// The fields of proc_pid_stat(5), counted from the one after the command's name.
	const stateField, residentField, processorField = 0, 21, 36
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/stat", p.PID, thread))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= processorField {
		return 0, false
	}
	pages, _ := strconv.ParseInt(string(fields[residentField]), 10, 64)
	p.resident = pages * int64(os.Getpagesize())
	cpu, _ = strconv.Atoi(string(fields[processorField]))
	return cpu, string(fields[stateField]) == "R"
}

// queued returns for how long its threads have been ready to run, and have had no CPU.
func (p *pauser) queued() (total time.Duration) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.PID))
	for _, path := range paths {
		var running, queued time.Duration
		statistics, _ := os.ReadFile(path)
		_, _ = fmt.Sscan(string(statistics), &running, &queued) // not every kernel keeps them
		total += queued
	}
	return total
}

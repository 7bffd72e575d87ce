// Package team runs loops on pinned workers, each with memory that it touched
// first, from a common start to a common end.
package team

import (
	"os"
	"runtime"
	"sync"
)

// Team is a set of workers, one per CPU, started as they are needed.
// Its zero value is ready, and it is for one goroutine at a time.
type Team struct {
	workers map[int]*worker
	running sync.WaitGroup
}

type worker struct {
	jobs     chan func()
	pinned   bool
	notebook notebook
}

func (t *Team) worker(cpu int) *worker {
	if w := t.workers[cpu]; w != nil {
		return w
	}
	w := &worker{jobs: make(chan func())}
	if t.workers == nil {
		t.workers = map[int]*worker{}
	}
	t.workers[cpu] = w
	t.running.Go(func() {
		runtime.LockOSThread()
		var unpin func() bool
		unpin, w.pinned = pin(cpu)
		for job := range w.jobs {
			job()
		}
		// A thread that cannot be unpinned stays locked, and so ends with this goroutine.
		if unpin() {
			runtime.UnlockOSThread()
		}
	})
	return w
}

// Do runs job(i) on the worker of cpus[i], all at once, and waits. The CPUs must differ.
func (t *Team) Do(cpus []int, job func(i int)) {
	var done sync.WaitGroup
	done.Add(len(cpus))
	for i, cpu := range cpus {
		t.worker(cpu).jobs <- func() {
			defer done.Done()
			job(i)
		}
	}
	done.Wait()
}

// Pinned reports whether the operating system agreed to pin a worker to each of cpus.
func (t *Team) Pinned(cpus []int) bool {
	t.Do(cpus, func(int) {})
	for _, cpu := range cpus {
		if !t.workers[cpu].pinned {
			return false
		}
	}
	return true
}

// Close ends the workers and gives their threads their affinity back.
func (t *Team) Close() {
	for _, w := range t.workers {
		close(w.jobs)
	}
	t.running.Wait()
	t.workers = nil
}

// Reserve raises GOMAXPROCS, if need be, to one more than workers, so that the
// collector and other goroutines never wait for a worker.
func Reserve(workers int) (restore func()) {
	before := runtime.GOMAXPROCS(0)
	if before > workers {
		return func() {}
	}
	runtime.GOMAXPROCS(workers + 1)
	return func() {
		// Setting a number turns off the runtime's tracking of the cgroup quota.
		if os.Getenv("GOMAXPROCS") == "" {
			runtime.SetDefaultGOMAXPROCS()
		}
		if runtime.GOMAXPROCS(0) != before {
			runtime.GOMAXPROCS(before)
		}
	}
}

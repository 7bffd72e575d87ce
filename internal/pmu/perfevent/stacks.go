package perfevent

import "time"

// SamplePeriod is no multiple of a timer's tick. An interrupt costs a VM some microseconds.
const SamplePeriod = 1499 * time.Microsecond

// Stacks is what [Sample] found of one command.
type Stacks struct {
	// Running is sampled by the clock while a thread is in user mode, and Faulting at page faults.
	Running, Faulting []Stack
	// Program is the file that the command's own process ran last, and Replaced says that it began as another.
	Program  string
	Replaced bool
	// Children names the processes that it started.
	Children []string
	// BusyThreads counts those of its own process that have at least a tenth of its samples.
	BusyThreads int
	Lost        int
}

// Stack is one that was seen Count times. Past its first place, it is only as good as the program's frame pointers.
type Stack struct {
	Places  []Place
	Count   int
	InChild bool
}

// Place is an offset in a file. File is "" for code that was made at run time.
type Place struct {
	File   string
	Offset uint64
}

// Moment is one sample of [SampleRegisters]. Its time is by the system's monotonic clock.
type Moment struct {
	Time        time.Duration
	CPU, Thread int
	// InFirstThread says that the thread is the one with which its process began.
	InFirstThread bool
	// Places is its stack, and Address where the first of those lay in memory.
	Places []Place
	// Returns is the code that the top of its stack points to. That has the caller of a function which keeps no frame pointer.
	Returns   []Place
	Address   uint64
	Registers []uint64
}

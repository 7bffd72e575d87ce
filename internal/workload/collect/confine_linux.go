package collect

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// confinedTo has the programs that a function starts keep to some CPUs. They inherit those from its thread.
func confinedTo(cpus []int, run func()) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, only unix.CPUSet
	for _, cpu := range cpus {
		only.Set(cpu)
	}
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		return err
	}
	if err := unix.SchedSetaffinity(0, &only); err != nil {
		return err
	}
	run()
	return unix.SchedSetaffinity(0, &before)
}

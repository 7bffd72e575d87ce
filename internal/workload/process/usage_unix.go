//go:build unix

package process

import "syscall"

// Usage returns the program's page faults, and how often it gave up its core and had it taken away.
func (e Exit) Usage() (faults, waits, preemptions int64) {
	usage, _ := e.SysUsage().(*syscall.Rusage)
	if usage == nil {
		return 0, 0, 0
	}
	return int64(usage.Minflt + usage.Majflt), int64(usage.Nvcsw), int64(usage.Nivcsw) //nolint:unconvert // 32 bits on some
}

//go:build !unix

package process

// Usage is not known here.
func (e Exit) Usage() (faults, waits, preemptions int64) { return 0, 0, 0 }

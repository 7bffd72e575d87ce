//go:build !linux

package perfevent

import (
	"errors"
	"time"
)

// Sample needs Linux.
func Sample([]int, func() (pid int)) (*Stacks, error) { return nil, errors.New("sampling needs Linux") }

// SampleRegisters needs Linux.
func SampleRegisters([]int, time.Duration, uint64, func() (pid int)) ([]Moment, error) {
	return nil, errors.New("sampling needs Linux")
}

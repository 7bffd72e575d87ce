//go:build !linux

package perfevent

import "errors"

// Sample needs Linux.
func Sample([]int, func() (pid int)) (*Stacks, error) { return nil, errors.New("sampling needs Linux") }

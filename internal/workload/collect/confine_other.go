//go:build !linux

package collect

import "errors"

func confinedTo([]int, func()) error { return errors.New("keeping a command to some CPUs needs Linux") }

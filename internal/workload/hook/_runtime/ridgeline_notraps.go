//go:build unix && !(linux && amd64)

package runtime

import "unsafe"

func rlHitTrap(*siginfo, unsafe.Pointer) bool { return false }

//go:build !purego

package kernels

import "golang.org/x/sys/unix"

// permitTiles asks Linux for AMX's state, which cpuid alone does not grant.
// Linux refuses if any signal stack is too small to hold that state; Go's are large enough.
func permitTiles() bool {
	const requestPermission, tileData = 0x1023, 18 // ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA
	_, _, errno := unix.Syscall(unix.SYS_ARCH_PRCTL, requestPermission, tileData, 0)
	return errno == 0
}

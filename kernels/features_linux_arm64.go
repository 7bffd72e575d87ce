//go:build !purego

package kernels

import (
	"golang.org/x/sys/unix"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// hasExtension reads the bits of the kernel's uapi/asm/hwcap.h.
func hasExtension(f spec.Feature) bool {
	const hwcap, hwcap2 = 16, 26
	where := map[spec.Feature][2]uintptr{
		spec.FP16: {hwcap, 10}, spec.DotProd: {hwcap, 20}, spec.SVE: {hwcap, 22},
		spec.SVEI8MM: {hwcap2, 9}, spec.SVEBF16: {hwcap2, 12}, spec.I8MM: {hwcap2, 13}, spec.BF16: {hwcap2, 14},
	}[f]
	entries, _ := unix.Auxv() // without them, only NEON is used
	for _, entry := range entries {
		if entry[0] == where[0] {
			return entry[1]>>where[1]&1 == 1
		}
	}
	return false
}

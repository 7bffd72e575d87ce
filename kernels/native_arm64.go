//go:build !purego

package kernels

import "github.com/ridgeline-go/ridgeline/kernels/internal/spec"

func nativeTable() []spec.Kernel {
	if has(spec.SVE) {
		return spec.ARM64(sveBytes())
	}
	return spec.ARM64(16)
}

func has(f spec.Feature) bool {
	if f == spec.ZVA64 {
		// The register holds the logarithm of the size in words, under a bit that forbids the instruction.
		return zeroBlockID()&0x1F == 4
	}
	return hasExtension(f)
}

func sveBytes() int

func zeroBlockID() uint64

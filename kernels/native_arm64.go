//go:build !purego

package kernels

import "github.com/ridgeline-go/ridgeline/kernels/internal/spec"

func nativeTable() []spec.Kernel {
	if has(spec.SVE) {
		return spec.ARM64(sveBytes())
	}
	return spec.ARM64(16)
}

func sveBytes() int

//go:build !purego

package kernels

import (
	"github.com/klauspost/cpuid/v2"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

func nativeTable() []spec.Kernel { return spec.AMD64() }

// has relies on cpuid to check that the OS saves the wide registers too.
func has(f spec.Feature) bool {
	return cpuid.CPU.Has(cpuid.ParseFeature(string(f))) && (f != spec.AMXBF16 && f != spec.AMXINT8 || permitTiles())
}

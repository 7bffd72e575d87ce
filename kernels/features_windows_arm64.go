//go:build !purego

package kernels

import (
	"golang.org/x/sys/windows"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// hasExtension leaves SVE out: how Go's exception handling treats its state on Windows is untried.
func hasExtension(f spec.Feature) bool {
	feature, known := map[spec.Feature]uint32{
		spec.DotProd: windows.PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE,
		spec.FP16:    windows.PF_ARM_V82_FP16_INSTRUCTIONS_AVAILABLE,
		spec.I8MM:    windows.PF_ARM_V82_I8MM_INSTRUCTIONS_AVAILABLE,
		spec.BF16:    windows.PF_ARM_V86_BF16_INSTRUCTIONS_AVAILABLE,
	}[f]
	return known && windows.IsProcessorFeaturePresent(feature)
}

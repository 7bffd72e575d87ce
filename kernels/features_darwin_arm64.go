//go:build !purego

package kernels

import (
	"golang.org/x/sys/unix"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// hasExtension relies on the features being spelled as Apple spells them.
func hasExtension(f spec.Feature) bool {
	value, err := unix.SysctlUint32("hw.optional.arm.FEAT_" + string(f))
	return err == nil && value != 0
}

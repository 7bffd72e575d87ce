//go:build !linux && !darwin && !windows && !purego

package kernels

import "github.com/ridgeline-go/ridgeline/kernels/internal/spec"

func hasExtension(spec.Feature) bool { return false }

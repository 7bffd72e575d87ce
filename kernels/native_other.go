//go:build !(amd64 || arm64) || purego

package kernels

import "github.com/ridgeline-go/ridgeline/kernels/internal/spec"

func nativeTable() []spec.Kernel { return nil }

func nativeEntries() map[string]entry { return nil }

func has(spec.Feature) bool { return false }

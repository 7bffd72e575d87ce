//go:build !linux || !(amd64 || arm64) || purego

package kernels

// trapIllegalInstructions cannot reach the signal handlers here without cgo.
func trapIllegalInstructions() (restore func()) { return func() {} }

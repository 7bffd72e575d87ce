//go:build !linux && !windows && !purego

package kernels

func permitTiles() bool { return false }

//go:build !linux && !purego

package kernels

import "runtime"

// permitTiles needs no call on Windows, which allocates the state on first use.
func permitTiles() bool { return runtime.GOOS == "windows" }

//go:build !amd64 && !arm64

package testing

// The runner asks for no chunks here, so these are never called.

const rlProbeCycles, rlProbeAdds, rlSpreadAdds, rlLinuxGetCPU = 1, 1, 1, 0

func rlChain(int)  {}
func rlSpread(int) {}

func rlAskValgrind(*[6]uint64) {}

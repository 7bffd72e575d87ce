//go:build !amd64 && !arm64

package testing

// Only the profile works here, so these are never called.

const rlProbeCycles, rlSpreadAdds, rlLinuxGetCPU = 1, 1, 0

func rlChain(int)     {}
func rlSpread(int)    {}
func rlMarking() bool { return false }
